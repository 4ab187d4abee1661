"""Runners report a worker's exception as text, deep inside their own. This digs it out again."""

import pkgutil
import re
import traceback

from hydrobeam.errors import HydrobeamError

_STEP = " [while running '"
# Beam turns an exception that it cannot make anew into a RuntimeError that names it.
_EXCEPTION = re.compile(r"^(?:RuntimeError: )?(?P<kind>[\w.]+): (?P<message>.*)", re.MULTILINE | re.DOTALL)
_RUNNER_ADVICE = "the runner's own log, or --verbose, tells more"


def as_failure(kind: str, message: str) -> HydrobeamError:
    return HydrobeamError(message if kind == "OSError" else f"{kind}: {message}")


def worker_error(error: Exception) -> HydrobeamError:
    """The error with a worker's own message and exit status, or else the runner's reason in one line."""
    report = "".join(traceback.format_exception_only(error))
    raised, in_a_step, _ = report.partition(_STEP)
    if in_a_step and (found := _EXCEPTION.search(raised.rpartition("Traceback (most recent call last):")[2])):
        kind, message = found["kind"], found["message"]
        if kind.startswith("hydrobeam."):
            failure = HydrobeamError(message)
            failure.exit_status = getattr(pkgutil.resolve_name(kind), "exit_status", 1)
            return failure
        return as_failure(kind, message)
    if isinstance(error, HydrobeamError):
        return error
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    reason = lines[0] if "Traceback" not in report else lines[-1]
    return HydrobeamError(f"the job failed: {reason} ({_RUNNER_ADVICE})")
