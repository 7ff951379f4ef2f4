"""The deadline of one call, and shorter ones within it for what is optional."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic


class UndecidedError(Exception):
    """The solver ran out of time or gave up. This is never read as "no"."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._end = monotonic() + seconds

    def left(self) -> float:
        seconds = self._end - monotonic()
        if seconds <= 0:
            raise UndecidedError
        return seconds

    @contextmanager
    def at_most(self, seconds: float) -> Iterator[None]:
        """Run something optional: if it is not decided in this time, the rest of the block is skipped."""
        end = self._end
        self._end = min(end, monotonic() + seconds)
        try:
            with suppress(UndecidedError):
                yield
        finally:
            self._end = end
