"""The parameters of a move request, as movement receives them from the game."""

from dataclasses import dataclass, replace
from math import nan

from .settings import MovementSettings


@dataclass(eq=False, slots=True)
class MoveRequest:
    """A request to move one unit or a group to a target, in a formation.

    It is never changed. It is not frozen, since thousands are made in a tick and that would take far longer.
    """

    target: complex
    formation: str = "square"
    facing: float | None = None  # radians; by default the way the group comes in
    width: float | None = None
    speed: float | None = None  # by default the slowest member's
    spacing: float | None = None  # by default the scene's
    z: float = nan  # of the target's floor; by default the one that is quickest to walk to

    def apply_spacing(self, settings: MovementSettings) -> MovementSettings:
        """Return the settings with this request's formation spacing, if it has one."""
        return replace(settings, formation_spacing=self.spacing) if self.spacing else settings
