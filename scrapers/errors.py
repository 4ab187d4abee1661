"""The ways in which a site can fail, told apart by what a scrape does next."""

from hydrobeam.errors import HydrobeamError


class FetchError(HydrobeamError):
    """One page or file could not be had. The others may be fine."""


class MissingError(FetchError):
    """A dead link. Asking again will not help."""


class UnavailableError(FetchError):
    """The host is down, or answers with something else in place of what was asked for."""


class RefusedError(HydrobeamError):
    """The host does not want this client. The scrape stops."""


class DisallowedError(RefusedError):
    """robots.txt rules out one address. A scrape that can do without it goes on."""


class LayoutError(HydrobeamError):
    def __init__(self, url: str, problem: str) -> None:
        super().__init__(f"{url}: {problem}. The layout may have changed; `--check` tests each parser")
