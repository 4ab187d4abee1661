"""A polite HTTP client that stays on one site."""

import ipaddress
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import requests
import tenacity
from bs4 import BeautifulSoup
from protego import Protego
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry, parse_url

from scrapers.errors import DisallowedError, FetchError, MissingError, RefusedError, UnavailableError

AGENT = "hydrobeam"
ATTEMPTS = 4
TIMEOUT_SECONDS = (15, 60)  # to connect, and between bytes
MAX_WAIT_SECONDS = 900
MAX_REDIRECTS = 5
MAX_PAGE_BYTES = 20_000_000
CHUNK_BYTES = 1 << 16

T = TypeVar("T")
logger = logging.getLogger(__name__)


class TransientError(Exception):
    """Worth another try."""


class _ThrottledError(TransientError):
    pass


class Page(NamedTuple):
    url: str  # after redirects
    soup: BeautifulSoup


class _Session(requests.Session):
    def resolve_redirects(self, *args: Any, **kwargs: Any) -> Any:
        # Even when told not to follow a redirect, requests reads its whole body, however long.
        return iter(())


def origin(url: str) -> str:
    """Scheme, host and port, as the library that makes the connection reads them. Empty for a malformed URL."""
    try:
        parts = parse_url(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc}" if parts.scheme and parts.host and not parts.auth else ""


def is_loopback(url: str) -> bool:
    host = (parse_url(url).host or "").strip("[]")
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def body(response: requests.Response, max_bytes: int) -> Iterator[bytes]:
    """The response's chunks, up to a limit."""
    stated, received = response.headers.get("Content-Length", ""), 0
    too_large = FetchError(f"{response.url} is over the limit of {max_bytes:,} bytes")
    if stated.isdecimal() and int(stated) > max_bytes:
        raise too_large
    for chunk in response.iter_content(CHUNK_BYTES):
        received += len(chunk)
        if received > max_bytes:
            raise too_large
        yield chunk


class Client:
    """Sends requests to the given origins (patterns such as `https://*.archive.org`) and to no others."""

    def __init__(self, origins: Sequence[str], delay_seconds: float) -> None:
        self._origins = origins
        self._delay_seconds = delay_seconds
        self._robots: dict[str, Protego] = {}
        self._not_before: dict[str, float] = {}
        self._session = _Session()
        self._session.trust_env = not all(map(is_loopback, origins))  # a proxy cannot reach this machine
        self._session.headers["User-Agent"] = f"{AGENT}/{version('hydrobeam')} (bioacoustics research scraper)"

    def allows(self, url: str) -> bool:
        return any(origin(url) == pattern or fnmatch(origin(url), pattern) for pattern in self._origins)

    def page(self, url: str) -> Page:
        def parse(response: requests.Response) -> Page:
            content = b"".join(body(response, MAX_PAGE_BYTES))
            stated = response.encoding if "charset" in response.headers.get("Content-Type", "") else None
            return Page(response.url, BeautifulSoup(content, "html.parser", from_encoding=stated))

        return self.get(url, parse)

    def get(
        self, url: str, read: Callable[[requests.Response], T], headers: Callable[[], Mapping[str, str]] = dict
    ) -> T:
        """Request and read, again if either breaks off. `headers` is called for each attempt."""

        def attempt() -> T:
            with self._follow(url, headers(), self._check_robots) as response:
                if response.status_code in (401, 403, 451):
                    raise RefusedError(f"{url} refuses this client (HTTP {response.status_code})")
                if not response.ok and response.status_code != 416:  # whoever asked for a range handles 416
                    kind = MissingError if response.status_code in (404, 410) else FetchError
                    raise kind(f"{url}: HTTP {response.status_code}")
                return read(response)

        return self._with_retries(url, attempt)

    def _with_retries(self, url: str, attempt: Callable[[], T]) -> T:
        broken = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError, TransientError)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(broken)
            & tenacity.retry_if_not_exception_type(requests.exceptions.SSLError),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_exponential(multiplier=2 * self._delay_seconds),
            reraise=True,
        )
        try:
            return retrying(attempt)
        except _ThrottledError:
            raise RefusedError(f"{url} keeps answering HTTP 429, too many requests. Try later") from None
        except TransientError as error:
            raise UnavailableError(f"{url}: {error}") from error
        except requests.exceptions.SSLError as error:
            raise UnavailableError(f"{url}: no verified TLS connection ({error})") from error
        except requests.RequestException as error:
            raise UnavailableError(f"{url}: the connection failed ({type(error).__name__})") from error

    def _follow(self, url: str, headers: Mapping[str, str], check: Callable[[str], None]) -> requests.Response:
        if not self.allows(url):
            raise FetchError(f"{url!r} is on another host")
        target = url
        for _ in range(MAX_REDIRECTS + 1):
            check(target)
            response = self._send(target, headers)
            if not response.is_redirect:
                return response
            response.close()
            try:
                target = urljoin(target, self._session.get_redirect_target(response))
            except ValueError:
                raise UnavailableError(f"{url} redirects to a malformed address") from None
            if not self.allows(target):
                raise UnavailableError(f"{url} redirects off the site, to {target!r}")
        raise UnavailableError(f"{url} redirects more than {MAX_REDIRECTS} times")

    def _send(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        host = origin(url)
        wait_seconds = self._not_before.get(host, 0) - time.monotonic()
        if wait_seconds > MAX_WAIT_SECONDS:
            raise UnavailableError(f"{host} asks for no requests in the next {wait_seconds / 60:.0f} minutes")
        if wait_seconds > 10:
            logger.info("Waiting %.0f s for %s", wait_seconds, host)
        time.sleep(max(wait_seconds, 0))
        self._hold(host, self._delay_seconds)
        if host in self._robots:
            self._hold(host, self._robots[host].crawl_delay(AGENT) or 0)
        response = self._session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS, allow_redirects=False)
        if response.status_code in (408, 429) or response.status_code >= 500:
            response.close()
            with suppress(InvalidHeader):
                self._hold(host, Retry().parse_retry_after(response.headers.get("Retry-After", "0")))
            raise (_ThrottledError if response.status_code == 429 else TransientError)(f"HTTP {response.status_code}")
        return response

    def _hold(self, host: str, seconds: float) -> None:
        self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + seconds)

    def _check_robots(self, url: str) -> None:
        host = origin(url)
        if host not in self._robots:
            # RFC 9309: a 4xx answer allows everything; a 5xx answer or none allows nothing.
            with self._follow(f"{host}/robots.txt", {}, lambda _: None) as response:
                rules = b"".join(body(response, MAX_PAGE_BYTES)) if response.ok else b""
            self._robots[host] = Protego.parse(rules.decode("utf-8-sig", errors="replace"))
            self._hold(host, self._robots[host].crawl_delay(AGENT) or 0)
        if not self._robots[host].can_fetch(url, AGENT):
            raise DisallowedError(f"{host}/robots.txt does not allow {url}")
