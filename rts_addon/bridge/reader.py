"""Turns a tagged scene into a Scenario, and later edits of it into Changes."""

import dataclasses
from dataclasses import replace
from typing import Any

from ..core.combat.spec import Skill
from ..core.movement.settings import MovementSettings
from ..core.navigation.ground import NavigationSettings
from ..core.orders import Changes
from ..core.pieces import Factory, Store, Unit, UnitType
from ..core.scenario import FORMAT, Scenario
from ..core.schema import Range
from . import takes
from .clips import ClipReader
from .repertoire import Repertoire
from .survey import Actor, Survey, team_of

CARAVAN_RANGE_IN_HEIGHTS = 12
SECONDS_AFTER_LAST_ORDER = 20


class Reader:
    """Remembers ids, so that renaming an object during play does not make it another thing."""

    def __init__(self, survey: Survey, take: Any = None) -> None:
        self.id_by_uid: dict[int, str] = {}
        self._ids: set[str] = set()
        self.repertoires: dict[str, Repertoire] = {}  # by unit id
        self._clips = ClipReader()
        self._terrain, self._land = survey.terrain()
        self._current = self._read(survey)
        orders = takes.read_orders(take, self._current, self.id_by_uid) if take else ()
        last = max((order.time for order in orders), default=0)
        duration = take.duration if take and take.duration > last else last + SECONDS_AFTER_LAST_ORDER
        self.scenario = replace(self._current, orders=orders, duration=duration)

    def changes(self, survey: Survey, frozen: set[str]) -> Changes | None:
        """What differs from the last reading. The frozen units play on as they were, and new ones wait."""
        old, new = self._current, self._read(survey)
        kept = tuple(unit for unit in old.units if unit.id in frozen)
        new = replace(new, units=new.units + kept, unit_types=old.unit_types | new.unit_types)
        self._current = new
        playing = {unit.id for unit in self.scenario.units}
        before, now = _pieces(old, playing), _pieces(new, playing)
        changed = [piece for name, piece in now.items() if _essence(piece) != _essence(before.get(name))]
        units = tuple(piece for piece in changed if isinstance(piece, Unit))
        others = [piece for piece in changed if piece.id not in playing]
        found = Changes(
            movement=new.movement if new.movement != old.movement else None,
            navigation=new.navigation if new.navigation != old.navigation else None,
            unit_types={
                name: kind for name, kind in new.unit_types.items() if kind != old.unit_types.get(name)
            },
            units=units,
            obstacles=tuple(piece for piece in others if not isinstance(piece, Factory | Store)),
            factories=tuple(piece for piece in others if isinstance(piece, Factory)),
            stores=tuple(piece for piece in others if isinstance(piece, Store)),
            remove=tuple(name for name, piece in before.items() if type(now.get(name)) is not type(piece)),
        )
        return None if found == Changes() else found

    def id_of(self, obj: Any) -> str:
        if obj.session_uid not in self.id_by_uid:
            name = obj.name_full
            while name in self._ids:
                name += "'"  # it has taken the name of something that was renamed or deleted during play
            self._ids.add(name)
            self.id_by_uid[obj.session_uid] = name
        return self.id_by_uid[obj.session_uid]

    def _read(self, survey: Survey) -> Scenario:
        settings = survey.scene.rts
        unit_types: dict[str, UnitType] = {}
        units = tuple(self._unit(survey, actor, unit_types) for actor in survey.actors)
        sites = [replace(site, id=self.id_of(obj)) for obj, site in survey.sites().items()]
        obstacles = survey.obstacles(self._land).items()
        return Scenario(
            format=FORMAT,
            seed=settings.seed,
            terrain=self._terrain,
            units=units,
            unit_types=unit_types,
            obstacles=tuple(replace(shape, id=self.id_of(obj)) for obj, shape in obstacles if shape),
            factories=tuple(site for site in sites if isinstance(site, Factory)),
            stores=tuple(site for site in sites if isinstance(site, Store)),
            movement=_movement(settings.movement),
            navigation=NavigationSettings(min(settings.slope_limit, 1.57), settings.step_height or None),
        )

    def _unit(self, survey: Survey, actor: Actor, unit_types: dict[str, UnitType]) -> Unit:
        name, authored = self.id_of(actor.obj), actor.unit_type
        self.repertoires[name] = self._clips.repertoire(actor)
        figures = actor.size.figures(authored)
        if authored and not authored.can_move:
            figures["speed"] = 0.0
        type_name = authored.name_full if authored else "Unit"
        caravan_range = None
        if actor.obj.rts.role == "CARAVAN":
            type_name = f"{type_name} ({name})"  # the range is this one's alone
            caravan_range = actor.obj.rts.navigation_range or CARAVAN_RANGE_IN_HEIGHTS * survey.unit_height
        if type_name not in unit_types:
            shared = _unit_type(authored) if authored else UnitType()
            animation = self._clips.animation(survey, actor)
            unit_types[type_name] = replace(shared, **figures, **animation, caravan_range=caravan_range)  # type: ignore[arg-type]
        own: Any = {
            key: value for key, value in figures.items() if value != getattr(unit_types[type_name], key)
        }
        size = actor.size
        scale = float(f"{size.height:.4g}")
        return Unit(
            name, size.feet[:2], type_name, team_of(actor.obj), size.heading(authored), scale=scale, **own
        )


def _unit_type(authored: Any) -> UnitType:
    skill = Skill(authored.skill_damage, authored.skill_stun, authored.skill_cooldown)
    return UnitType(
        health=authored.health,
        damage=authored.damage,
        capacity=authored.capacity,
        jobs=tuple(sorted(job.lower() for job in authored.jobs)),
        skills=(skill,) if authored.use_skill else (),
    )


def _movement(authored: Any) -> MovementSettings:
    values: dict[str, Any] = {"steering": authored.steering.lower()}
    for field in dataclasses.fields(MovementSettings):
        for allowed in getattr(field.type, "__metadata__", ()):
            assert isinstance(allowed, Range)
            # Blender's floats are single: a limit such as 1.1 comes back as a hair beyond it.
            values[field.name] = min(max(round(getattr(authored, field.name), 6), allowed.low), allowed.high)
    return MovementSettings(**values)


def _pieces(scenario: Scenario, playing: set[str]) -> dict[str, Any]:
    units = [unit for unit in scenario.units if unit.id in playing]
    pieces: list[Any] = [*units, *scenario.obstacles, *scenario.factories, *scenario.stores]
    return {piece.id: piece for piece in pieces}


def _essence(piece: Any) -> Any:
    """Where a unit was authored no longer matters once it is playing."""
    return replace(piece, position=(0, 0), heading=0) if isinstance(piece, Unit) else piece
