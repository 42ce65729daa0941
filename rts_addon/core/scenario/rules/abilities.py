"""Abilities, as a scenario declares them. Those that come with the package are presets."""

from dataclasses import dataclass
from typing import Literal

from ...base.problem import Problem
from ...base.schema import NotNegative, Positive
from .effects import Effect

TargetKind = Literal["self", "unit", "friend", "enemy", "point", "area"]

ON_A_UNIT = ("unit", "friend", "enemy")
AT_A_POINT = ("point", "area")
AREA_IN_RADII = 8  # the radius of an area that has none of its own, in radii of the user


@dataclass(frozen=True)
class Ability:
    """Something that a unit does on command: a kind of target, and the effects on that target."""

    target: TargetKind
    effects: tuple[Effect, ...]
    label: str = ""  # from its name if left out
    hotkey: str = ""  # a letter
    cooldown: NotNegative = 0.0  # seconds, for each unit
    range: Positive | None = None  # the user walks this near first; any distance if left out
    radius: Positive | None = None  # of an area; it follows the user's radius if left out
    affects: Literal["friends", "enemies", "all"] = "all"  # within an area
    state: str | None = None  # shown once, and the effects land on its hit; at once if left out
    everyone: bool = False  # all of the ordered units use it, and not just one

    def __post_init__(self) -> None:
        if not self.effects:
            raise Problem("effects", "an ability with no effects does nothing", "Add one")
        if self.hotkey and not (len(self.hotkey) == 1 and self.hotkey.isascii() and self.hotkey.isalpha()):
            raise Problem("hotkey", f"{self.hotkey!r} is not one letter from A to Z")
        if self.target == "self" and any(effect.kind == "teleport" for effect in self.effects):
            raise Problem("target", "a teleport needs somewhere to go", "Target a point or a unit")

    def area_for(self, unit_radius: float) -> float:
        """Return the radius of its area, for a user of this radius."""
        return self.radius or AREA_IN_RADII * unit_radius
