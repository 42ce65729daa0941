"""The scene-wide settings of movement."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MovementSettings:
    steering: Literal["anticipate", "classic"] = "anticipate"
