"""A group move, as it was asked for."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class March:
    target: complex
    formation: str = "square"
    facing: float | None = None  # radians; by default the way the group comes in
    width: float | None = None
    speed: float | None = None  # by default the slowest member's
