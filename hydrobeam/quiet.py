"""Hide what native libraries write straight to the descriptors, unless logging is verbose."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STANDARD_OUTPUT, STANDARD_ERROR = 1, 2


@contextmanager
def quiet(*descriptors: int) -> Iterator[None]:
    with ExitStack() as stack:
        for descriptor in () if logging.getLogger().isEnabledFor(logging.INFO) else descriptors:
            _flush()
            stack.callback(os.close, original := os.dup(descriptor))
            stack.callback(os.dup2, original, descriptor)
            stack.callback(_flush)
            os.dup2(stack.enter_context(open(os.devnull, "wb")).fileno(), descriptor)
        yield


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
