"""Makes the unit type data-blocks of an imported scenario."""

from dataclasses import dataclass, replace
from typing import Any

from ...core.base.known_names import label_of
from ...core.base.schema import encode
from ...core.navigation.ground.ground import HEIGHT_IN_RADII
from ...core.scenario.animation.states import TRANSITIONS, USUAL_STATES
from ...core.scenario.entities import PER_UNIT_STATS, VISION_IN_RADII, VISION_IN_RANGES, Unit, UnitType
from ...core.scenario.rule_registry import Rules
from ...core.scenario.rules.stats import SIZE_STATS
from ..authoring.preset_scale import HEIGHT
from ..authoring.tagging import new_unit_type
from ..rig.size import ModelSize
from ..scene.level_reader import FOLLOW
from ..scene.scene_unit import scenario_stats
from ..storage import imported_values, to_properties, wiring
from ..storage.scene_rules import SceneRules
from . import placeholders

PER_UNIT_KEYS = (*PER_UNIT_STATS, "offers")


@dataclass(frozen=True)
class UnitVariant:
    """A scenario's unit type together with one unit's own values.

    In a scene a unit has no stats of its own, so each variant becomes a unit type.
    """

    name: str | None  # of the scenario's type
    values: tuple[Any, ...]  # of `PER_UNIT_KEYS`
    scale: float

    @classmethod
    def of(cls, unit: Unit, rules: Rules) -> "UnitVariant":
        kind = _type_named(unit.type, rules)
        own = (getattr(kind if getattr(unit, key) is None else unit, key) for key in PER_UNIT_KEYS)
        return cls(unit.type, tuple(own), unit.scale)

    @classmethod
    def plain(cls, name: str | None, rules: Rules) -> "UnitVariant":
        """Return the variant of the units that are trained or spawned."""
        return cls.of(Unit("", (0, 0), name, scale=_type_named(name, rules).scale), rules)

    def kind(self, rules: Rules) -> UnitType:
        kind = replace(_type_named(self.name, rules), **dict(zip(PER_UNIT_KEYS, self.values, strict=True)))
        usual = max(VISION_IN_RADII * kind.radius, VISION_IN_RANGES * kind.range)
        vision = usual if kind.vision is None else kind.vision
        return replace(kind, vision=vision, height=kind.height or HEIGHT_IN_RADII * kind.radius)

    @property
    def height(self) -> float:
        """The placeholder's height. An exported unit's scale is its height; otherwise use the radius."""
        radius = self.values[PER_UNIT_KEYS.index("radius")]
        return (
            self.scale if self.scale != 1 and self.scale > radius / 4 else float(f"{2 * HEIGHT * radius:.4g}")
        )


def is_elder(unit: Unit, rules: Rules) -> bool:
    """Whether the unit offers just Follow beyond its type's offers, which a tag can store."""
    usual = _type_named(unit.type, rules).offers
    return FOLLOW not in usual and unit.offers == (*usual, FOLLOW)


def make_unit_type(
    name: str, variant: UnitVariant, kind: UnitType, size: ModelSize, scene_rules: SceneRules, fps: float
) -> Any:
    authored = new_unit_type(name)
    authored.forward = imported_values.FORWARD
    to_properties.store_unit_type(authored, kind, scene_rules)
    for key in SIZE_STATS:  # what follows from the size goes on doing so
        setattr(authored, key, 0)
        if scenario_stats(size, authored)[key] != getattr(kind, key):
            setattr(authored, key, getattr(kind, key) or 0)
    _store_machines(authored, kind)
    for state, clip in kind.clips.items():
        wire, played = authored.wiring[state], kind.all_states()[state]
        wire.stride_speed = (clip.speed or 0) * variant.scale
        if played.playback == "gait" and not played.upper_body and state not in ("walk", "run"):
            wire.body = "WHOLE"  # or legs that stand still would be taken for a pose of the upper body
        for index, choice in enumerate(clip.choices):
            entry = wire.variants.add() if index else wire
            entry.action = placeholders.action(f"{authored.name} {label_of(state)}", played, choice, fps)
            entry.weight = choice.weight
    return authored


def frame_rate(kinds: list[UnitType]) -> int:
    """Return the frame rate at which most clips last a whole number of frames."""
    lengths = [choice.length for kind in kinds for clip in kind.clips.values() for choice in clip.choices]
    return max((24, 30, 25, 60), key=lambda fps: sum(round(length * fps, 4) % 1 == 0 for length in lengths))


def _store_machines(authored: Any, kind: UnitType) -> None:
    wiring.add_missing_wires(authored)
    states = kind.all_states()
    for name, state in states.items():
        if name not in USUAL_STATES:
            wire = authored.wiring.add()
            wire.name, wire.machine, wire.playback = name, state.machine.upper(), state.playback.upper()
            wire.fallback = state.fallback or ""
    for name, keys in kind.states.items():
        wire, given = authored.wiring[name], encode(keys)
        wire.playback = given.get("playback", wire.playback).upper()
        wire.fallback, wire.hit = given.get("fallback", wire.fallback), given.get("hit", wire.hit)
        wire.body = "AUTO" if keys.upper_body is None else "UPPER" if keys.upper_body else "WHOLE"
        if keys.additive:
            wire.body = "ADDITIVE"
    authored.blend_gaits = kind.blend_gaits
    if (transitions := kind.all_transitions(states)) != TRANSITIONS:
        authored.transitions.clear()
        for transition in transitions:
            wiring.store_transition(authored, transition)


def _type_named(name: str | None, rules: Rules) -> UnitType:
    return UnitType() if name is None else rules.unit_types[name]
