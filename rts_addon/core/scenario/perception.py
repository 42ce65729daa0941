"""The scenario's settings of what units can see."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PerceptionSettings:
    """The scene-wide settings of what units can see."""

    obstacles_block_sight: bool = False
