"""YAML without its guesses: `007`, `no` and `1:30` stay text until a setting's type says what they are."""

import re
from typing import Any

import yaml


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        # Nested aliases expand exponentially.
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported; use `extends`")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("null", re.compile(r"^(~|null|Null|NULL|)$"), None)
_Loader.add_constructor("null", lambda loader, node: None)


def parse_yaml(content: bytes | str) -> Any:
    return yaml.load(content, _Loader)
