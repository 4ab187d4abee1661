"""Errors whose message is all that a user needs to see."""

from importlib.util import find_spec


class HydrobeamError(Exception):
    """The work failed through no fault of the input."""

    exit_status = 1


class InputError(HydrobeamError):
    """Bad usage or bad input. The message names the cause and, where there is one, the fix."""

    exit_status = 2


def require_extra(extra: str, *modules: str) -> None:
    """Say which extra to install if one of its modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(f"this needs {module}. In the hydrobeam folder, run: pip install '.[{extra}]'")
