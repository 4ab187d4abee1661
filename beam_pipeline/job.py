"""What every step of one build knows. Nothing in it grows with the number of recordings but the list of pages."""

from bisect import bisect_right
from dataclasses import dataclass

import xxhash

from hydrobeam.config.build import BuildSettings


@dataclass(frozen=True)
class Job:
    settings: BuildSettings
    folder: str  # where the dataset is put together
    page_starts: tuple[int, ...]  # a page is a bounded stretch of the catalog
    buckets: int  # enough for each to get about a page's worth of keys

    def page_of(self, number: int) -> int:
        return bisect_right(self.page_starts, number) - 1

    def bucket_of(self, key: str, buckets: int = 0) -> int:
        return xxhash.xxh3_64_intdigest(key.encode(errors="surrogatepass")) % (buckets or self.buckets)


@dataclass(frozen=True)
class Remarks:
    """What the driver has to add to build.json."""

    notes: list[str]
    problems: list[str]
