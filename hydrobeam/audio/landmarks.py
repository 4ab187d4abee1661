"""Seeking without an index, in formats whose frames or pages carry their own time."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar


class Landmark(Protocol):
    @property
    def offset(self) -> int: ...

    @property
    def stop_frame(self) -> int: ...


L = TypeVar("L", bound=Landmark)
# The intact landmarks that begin within a range of bytes, in order.
Finder = Callable[[int, int], Iterator[L]]
_CLOSE_ENOUGH_BYTES = 1 << 14


def bracket(find: Finder[L], first: L, last: L, frame: int) -> tuple[L, L]:
    """Near landmarks on either side of a frame: one that stops by it (or `first`), one after it (or `last`)."""
    before, after, limit = first, last, last.offset
    if frame >= last.stop_frame:
        return last, last
    step = 0
    while before.stop_frame <= frame and (width := limit - before.offset) > _CLOSE_ENOUGH_BYTES:
        # Guessing from the mean bit rate needs few reads; halving at every third step bounds the worst case.
        step += 1
        share = (frame - before.stop_frame) / (after.stop_frame - before.stop_frame) if step % 3 else 0.5
        margin = _CLOSE_ENOUGH_BYTES // 2
        guess = min(max(before.offset + int(width * share), before.offset + margin), limit - margin)
        found = next(find(guess, limit), None)
        if found is not None and found.stop_frame <= frame:
            before = found
        else:
            after, limit = found or after, guess
    return before, before if before.stop_frame > frame else after


def last_landmark(find: Finder[L], start: int, stop: int, span: int) -> L | None:
    """Search back from the end in ever longer spans, past any tags or unwritten space."""
    while stop > start:
        found = list(find(max(stop - span, start), stop))
        if found:
            return found[-1]
        stop -= span
        span = min(span * 4, 1 << 22)
    return None
