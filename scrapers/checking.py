"""Running each parser against a site, for `--check`."""

from collections.abc import Callable, Mapping

from hydrobeam.errors import HydrobeamError


def run_checks(checks: Mapping[str, Callable[[], str]]) -> None:
    """Print what each check found. Fail if any did."""
    failed = 0
    for name, check in checks.items():
        try:
            print(f"ok      {name}: {check()}", flush=True)
        except HydrobeamError as error:
            print(f"FAILED  {name}: {error}", flush=True)
            failed += 1
    if failed:
        raise HydrobeamError(f"{failed} of {len(checks)} checks failed")
