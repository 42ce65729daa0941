"""A group move, as it was asked for."""

from dataclasses import dataclass, replace

from .settings import MovementSettings


@dataclass(frozen=True, eq=False)
class March:
    target: complex
    formation: str = "square"
    facing: float | None = None  # radians; by default the way the group comes in
    width: float | None = None
    speed: float | None = None  # by default the slowest member's
    spacing: float | None = None  # by default the scene's

    def suit(self, settings: MovementSettings) -> MovementSettings:
        return replace(settings, formation_spacing=self.spacing) if self.spacing else settings
