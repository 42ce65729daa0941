"""Shows a progress bar on standard error, when that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WIDTH = 24
PAUSE = 0.1  # seconds between two redraws


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of items done. The bar is erased on leaving."""
    started = drawn = time.monotonic()

    def show(done: int) -> None:
        nonlocal drawn
        if (now := time.monotonic()) - drawn >= PAUSE or done == total:
            drawn, bar = now, "#" * (WIDTH * done // total)
            left = (now - started) * (total - done) / done
            print(
                f"\r[{bar:{WIDTH}}] {done}/{total} {what}, {left:.0f} s left\033[K",
                end="",
                file=sys.stderr,
                flush=True,
            )

    if not sys.stderr.isatty():
        yield lambda _done: None
        return
    try:
        yield show
    finally:
        print("\r\033[K", end="", file=sys.stderr, flush=True)
