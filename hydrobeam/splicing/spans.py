"""Arithmetic on half-open spans of samples."""

from collections.abc import Iterable

from hydrobeam.config.front_end import FrontEndSettings

Span = tuple[int, int]


def merge(spans: Iterable[Span]) -> list[Span]:
    """The same samples as sorted spans that neither overlap nor touch."""
    merged: list[Span] = []
    for start, stop in sorted(span for span in spans if span[0] < span[1]):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], stop)
        else:
            merged.append((start, stop))
    return merged


def covered(spans: Iterable[Span]) -> int:
    return sum(stop - start for start, stop in merge(spans))


def overlap(one: Span, other: Span) -> int:
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


def subtract(whole: Span, holes: Iterable[Span]) -> list[Span]:
    edges = [whole[0], *(min(max(edge, whole[0]), whole[1]) for hole in merge(holes) for edge in hole), whole[1]]
    return merge(zip(edges[::2], edges[1::2], strict=True))


def tile(span: Span, settings: FrontEndSettings) -> list[Span]:
    """Cut a span into splices. A useful tail gets a splice that ends with the span, so it is all real audio."""
    (start, stop), length, splice = span, settings.splice_samples, settings.splice
    if stop - start < length:
        return [span] if start < stop and splice.short != "drop" else []
    starts = list(range(start, stop - length + 1, max(1, round(length * (1 - splice.overlap)))))
    tail = stop - length - starts[-1]
    if tail and splice.min_tail is not None and tail >= splice.min_tail * length:
        starts.append(stop - length)
    return [(first, first + length) for first in starts]
