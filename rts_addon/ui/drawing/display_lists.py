"""Display lists: draw calls are recorded, neighbouring quads are merged, and the list is played.

The list of a part of the HUD is kept until that part changes, which skips its layout. Only the calls of
`primitives` are recorded, so the recorded code must not set any state of the GPU itself.
"""

from collections.abc import Callable, Hashable, Iterator

from ...bridge.blender.caches import Cache, file_cache
from .screen_quads import ScreenQuads

DrawCall = Callable[[], None]

_lists: Cache[Hashable, list[DrawCall]] = file_cache(Cache(limit=64))
_recording: list[list[DrawCall]] = []  # a stack, since one list may include another


def submit(call: DrawCall) -> None:
    """Make a draw call, or add it to the list that is being recorded."""
    if _recording:
        _recording[-1].append(call)
    else:
        call()


def draw(key: Hashable, stamp: object, record: Callable[[], None]) -> None:
    """Draw what `record` draws. That is called only if `stamp`, which is all that it depends on, is new."""
    for call in _lists.get(key, stamp, lambda: _recorded(record)):
        submit(call)


def draw_once(record: Callable[[], None]) -> None:
    """Draw what `record` draws, in as few calls as its order allows."""
    for call in _recorded(record):
        submit(call)


def forget() -> None:
    _lists.clear()


def _recorded(record: Callable[[], None]) -> list[DrawCall]:
    calls: list[DrawCall] = []
    _recording.append(calls)
    try:
        record()
    finally:
        _recording.pop()
    return list(_merged(calls))


def _merged(calls: list[DrawCall]) -> Iterator[DrawCall]:
    """Join each run of quads whose sprites are on one page."""
    rows: list[bytes] = []
    page = None
    for call in calls:
        if rows and not (isinstance(call, ScreenQuads) and (call.page is page or not (page and call.page))):
            yield ScreenQuads(b"".join(rows), page)
            rows, page = [], None
        if isinstance(call, ScreenQuads):
            rows.append(call.rows)
            page = page or call.page
        else:
            yield call
    if rows:
        yield ScreenQuads(b"".join(rows), page)
