"""Display lists: the draw calls of a part of the HUD are recorded once, and replayed until it changes.

A replay skips the layout, the measuring of text and the building of batches. Only the calls of `primitives`
are recorded, so the recorded code must not set any state of the GPU itself.
"""

from collections.abc import Callable, Hashable

from ...bridge.blender.caches import Cache, file_cache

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


def _recorded(record: Callable[[], None]) -> list[DrawCall]:
    calls: list[DrawCall] = []
    _recording.append(calls)
    try:
        record()
    finally:
        _recording.pop()
    return calls
