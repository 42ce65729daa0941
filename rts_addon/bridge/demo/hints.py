"""Stores a demo's timed hints. In a hint, `{halt}` stands for the user's key for that action."""

from collections.abc import Sequence

from bpy.types import Scene

BEFORE_PLAY = -1.0  # as a hint's time

Hint = tuple[float, str]  # from when it shows, and its words


def store_hints(scene: Scene, hints: Sequence[Hint]) -> None:
    for time, text in hints:
        hint = scene.rts.demo.hints.add()
        hint.time, hint.text = time, text


def hints_at(scene: Scene, time: float) -> list[str]:
    """Returns the latest hints that are due. Those for before Play do not last into it."""
    due = [hint for hint in scene.rts.demo.hints if min(time, 0) <= hint.time <= time]
    latest = max((hint.time for hint in due), default=None)
    return [hint.text for hint in due if hint.time == latest]
