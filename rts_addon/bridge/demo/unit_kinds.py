"""Defines the demos' kinds of unit, from the shipped presets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...core.scenario.entities import UnitType
from ...core.scenario.presets import shipped
from ...core.scenario.rules.skills import Skill
from .art import animals, characters, wagon
from .art.model import MeshBuilder


@dataclass(frozen=True)
class UnitKind:
    """A kind of demo unit: the function that models it in a team's colour, its stats and its scale."""

    outfit: Callable[[str], MeshBuilder]
    stats: UnitType
    scale: float = 1.0

    def with_stats(self, **stats: Any) -> "UnitKind":
        return replace(self, stats=replace(self.stats, **stats))

    def unused_states(self) -> set[str]:
        """Returns the states to leave without an action, since each clip slows the start of Play."""
        stats = self.stats
        used = {
            ("carry", "chop", "mine", "harvest", "gather", "build"): stats.jobs != (),
            ("attack",): stats.damage and not stats.range,
            ("shoot",): stats.range,
            ("skill",): stats.skills,
            ("cast",): stats.abilities,
        }
        return {state for states, is_used in used.items() if not is_used for state in states}


_PRESETS = shipped("unit_types")

WORKER = UnitKind(characters.worker, _PRESETS["worker"])
SOLDIER = UnitKind(characters.soldier, _PRESETS["soldier"])
ARCHER = UnitKind(characters.archer, _PRESETS["archer"])
ELDER = UnitKind(characters.elder, _PRESETS["elder"])
HEALER = UnitKind(characters.healer, _PRESETS["healer"]).with_stats(
    abilities=("heal_unit", "heal_area", "poison_cloud")
)
RAIDER = UnitKind(characters.raider, _PRESETS["soldier"]).with_stats(speed=2.8, damage=12, skills=())
OGRE = UnitKind(characters.ogre, _PRESETS["giant"], scale=1.8).with_stats(
    radius=0.95, damage=18, skills=(Skill(damage=25, stun=2, cooldown=5, radius=2.5),)
)
CARAVAN = UnitKind(
    wagon.wagon,
    UnitType(
        radius=0.95, speed=0.95, health=400, damage=0, jobs=(), stance="passive",
        locomotion="wheels", length=4.4, turning_radius=2,
        abilities=("switch_camera", "switch_back"),
    ),
)  # fmt: skip
_TAME = UnitType(damage=0, jobs=(), stance="passive")
HORSE = UnitKind(animals.horse, replace(_TAME, radius=0.5, length=2.4, speed=animals.TROT_SPEED))
# It is given a man's headroom, or the space under each bridge would count as a floor.
HAWK = UnitKind(animals.hawk, replace(_TAME, radius=0.6, height=1.8, speed=3, locomotion="air", altitude=4))
