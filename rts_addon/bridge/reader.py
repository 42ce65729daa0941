"""Turns a tagged scene into a Scenario, and later edits of it into Changes."""

import dataclasses
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..core.movement.settings import MovementSettings
from ..core.navigation.ground import NavigationSettings, Obstacle
from ..core.orders import Changes, Command
from ..core.perception import PerceptionSettings
from ..core.pieces import Factory, Store, Unit, UnitType
from ..core.rules import Rules
from ..core.scenario import FORMAT, Scenario
from ..core.schema import Point, Range
from . import originals, specs, takes
from .armies.muster import Muster
from .clips import ClipReader
from .kept_clips import clip_reader
from .members import member_ids
from .naming import key_of
from .repertoire import Repertoire
from .rulebook import Keys, Rulebook
from .scatter.things import Thing
from .survey import Actor, Survey, figures_of, team_of

FOLLOW = "follow"
CARAVAN_RANGE_IN_HEIGHTS = 12
SECONDS_AFTER_LAST_ORDER = 20
_SETTINGS = ("movement", "navigation", "perception", "research", "stock")
_TABLES = ("job_types", "abilities", "formations")


class Reader:
    """Remembers ids, so that renaming something during play does not make it another thing."""

    def __init__(self, survey: Survey, take: Any = None, earlier: "Reader | None" = None) -> None:
        """An earlier reader of this scene lends the clips that it has sampled."""
        self.id_by_uid: dict[int, str] = {}
        self.members: dict[str, tuple[str, ...]] = {}  # of armies and scatterers, by their ids
        self._ids: set[str] = set()
        self.repertoires: dict[str, Repertoire] = {}  # by the tagged object's id
        self._terrain, self._land = survey.terrain()
        self._keys: Keys = {}
        self._playing: set[str] = set()  # the tagged units that the play began with
        self._type_names: dict[int, str] = {}  # by session_uid
        book = Rulebook(survey.scene, self._keys)
        with nullcontext(earlier._clips) if earlier else clip_reader(survey) as clips:
            self._clips: ClipReader = clips
            self._current = self._read(survey, book)
        parts: dict[str, Any] = {key: value for key, value in vars(self._current).items() if key != "remove"}
        self._muster = Muster(survey, self._current, self._land)
        self.roll = self._muster.roll
        self.members.update(self._muster.members)
        self._playing = {unit.id for unit in self._current.units}
        parts["units"] = self._muster.units(self._current.units)
        start = Scenario(FORMAT, self._terrain, seed=survey.scene.rts.seed, **parts)
        orders = takes.read_orders(take, start, self.id_by_uid, self.members) if take else ()
        last = max((order.time for order in orders), default=0)
        duration = take.duration if take and take.duration > last else last + SECONDS_AFTER_LAST_ORDER
        self.scenario = replace(start, orders=orders, duration=duration)

    def changes(self, survey: Survey, frozen: set[str]) -> Changes | None:
        """What differs from the last reading. The frozen units play on as they were, and new ones wait."""
        old, new = self._current, self._read(survey, Rulebook(survey.scene, self._keys))
        kept = tuple(unit for unit in old.units if unit.id in frozen)
        new = replace(new, units=new.units + kept, unit_types=old.unit_types | new.unit_types)
        self._current = new
        playing = self._playing
        before, now = _pieces(old, playing), _pieces(new, playing)
        changed = [piece for name, piece in now.items() if _essence(piece) != _essence(before.get(name))]
        units = tuple(piece for piece in changed if isinstance(piece, Unit))
        others = [piece for piece in changed if piece.id not in playing]
        gone = tuple(name for name, piece in before.items() if type(now.get(name)) is not type(piece))
        rules = {key: getattr(new, key) for key in _SETTINGS if getattr(new, key) != getattr(old, key)}
        rules |= {kind: _revised(kind, getattr(old, kind), getattr(new, kind)) for kind in _TABLES}
        found = Changes(
            **rules,
            unit_types={
                name: kind for name, kind in new.unit_types.items() if kind != old.unit_types.get(name)
            },
            units=self._muster.units(units),
            obstacles=tuple(piece for piece in others if not isinstance(piece, Factory | Store)),
            factories=tuple(piece for piece in others if isinstance(piece, Factory)),
            stores=tuple(piece for piece in others if isinstance(piece, Store)),
            remove=self._muster.ids(gone),
        )
        return None if found == Changes() else found

    def tuning(self, scene: Any) -> Changes | None:
        """As `changes`, when only the movement settings may differ."""
        old, self._current = self._current, replace(self._current, movement=_movement(scene.rts.movement))
        return None if old.movement == self._current.movement else Changes(movement=self._current.movement)

    def id_of(self, obj: Any) -> str:
        """Of an object, or of a scattered thing."""
        if isinstance(obj, Thing):
            return self.members[self.id_of(obj.stand.scatterer)][obj.index]
        if obj.session_uid not in self.id_by_uid:
            name = obj.name_full
            while name in self._ids:
                name += "'"  # it has taken the name of something that was renamed or deleted during play
            self._ids.add(name)
            self.id_by_uid[obj.session_uid] = name
        return self.id_by_uid[obj.session_uid]

    def named_now(self, scene: Any, command: Command) -> Command:
        """With the present name of its ability, topic or formation, which the play knows by its first."""
        for field, kind in takes.RULE_FIELDS.items():
            for entry in getattr(scene.rts, kind) if hasattr(command, field) else ():
                if self._keys.get((kind, entry.uid)) == getattr(command, field):
                    renamed: dict[str, Any] = {field: key_of(entry.name)}
                    return replace(command, **renamed)
        return command

    def _read(self, survey: Survey, book: Rulebook) -> Changes:
        """All that an edit can change, as if all of it had."""
        settings, routes = survey.scene.rts, survey.routes()
        unit_types: dict[str, UnitType] = {}
        playing_as: dict[Any, dict[str, None]] = {}
        units = []
        for actor in survey.actors:
            type_name = self._type_name(actor)
            if type_name not in unit_types:
                unit_types[type_name] = self._unit_type(survey, book, actor)
            if actor.unit_type:
                playing_as.setdefault(actor.unit_type, {})[type_name] = None
            route = routes.get(actor.obj.rts.route)
            units.append(self._unit(book, actor, type_name, unit_types[type_name], route))
        for name in self.members.keys() - {unit.id for unit in units} - self._playing:
            del self.members[name]
        for scatterer, stand in survey.scatter.stands.items():
            self.members[self.id_of(scatterer)] = member_ids(self.id_of(scatterer), stand.grouping.numbers)
        job_named = cache(partial(book.resolve, "job_types"))
        sites = [_playable(site, self.id_of(obj), job_named) for obj, site in survey.sites().items()]
        shapes = survey.obstacles(self._land).items()
        sites += [replace(shape, id=self.id_of(obj)) for obj, shape in shapes if shape]
        return Changes(
            movement=_movement(settings.movement),
            navigation=NavigationSettings(
                min(settings.slope_limit, 1.57), specs.length(settings.step_height)
            ),
            perception=PerceptionSettings(settings.obstacles_block_sight),
            unit_types=unit_types,
            job_types=book.job_types,
            abilities=book.abilities,
            formations=book.formations,
            research=book.research(playing_as),
            stock=book.stock(),
            units=tuple(units),
            obstacles=tuple(site for site in sites if isinstance(site, Obstacle)),
            factories=tuple(site for site in sites if isinstance(site, Factory)),
            stores=tuple(site for site in sites if isinstance(site, Store)),
        )

    def _type_name(self, actor: Actor) -> str:
        uid = actor.unit_type.session_uid if actor.unit_type else 0
        if uid not in self._type_names:
            name = actor.unit_type.name_full if actor.unit_type else "Unit"
            while name in self._type_names.values():
                name += "'"
            self._type_names[uid] = name
        if actor.obj.rts.role == "CARAVAN":
            return f"{self._type_names[uid]} ({self.id_of(actor.obj)})"  # the range is this one's alone
        return self._type_names[uid]

    def _unit_type(self, survey: Survey, book: Rulebook, actor: Actor) -> UnitType:
        tag = actor.obj.rts
        shared = book.unit_type(actor.unit_type, actor.obj.name) if actor.unit_type else UnitType()
        more: dict[str, Any] = _figures(actor) | self._clips.animation(survey, actor)
        if tag.role == "CARAVAN":
            usual = CARAVAN_RANGE_IN_HEIGHTS * survey.unit_height
            more["caravan_range"] = specs.length(tag.navigation_range or usual)
        return replace(shared, **more)

    def _unit(
        self, book: Rulebook, actor: Actor, type_name: str, kind: UnitType, route: tuple[Point, ...] | None
    ) -> Unit:
        name, tag, size = self.id_of(actor.obj), actor.obj.rts, actor.size
        self.repertoires[name] = self._clips.repertoire(actor)
        own: Any = {key: value for key, value in _figures(actor).items() if value != getattr(kind, key)}
        if tag.is_elder and FOLLOW not in kind.offers:
            own["offers"] = (*kind.offers, *book.offerable([FOLLOW], name))
        start = originals.Start(size.feet[:2], size.heading(actor.unit_type))
        if actor.unit_type and actor.unit_type.forward == originals.FORWARD:
            start = originals.recall(actor.obj, originals.Start) or start
        return Unit(
            name,
            start.position,
            type_name,
            team_of(actor.obj),
            start.heading,
            scale=float(f"{size.height:.4g}"),
            stance=None if tag.stance == "TYPE" else tag.stance.lower(),
            health_share=specs.typed(tag.health_share) if tag.health_share < 1 else None,
            route=route,
            **own,
        )


def same_level(one: Scenario, other: Scenario) -> bool:
    """Whether the same orders would play alike in both."""
    if any(
        vars(one)[key] != vars(other)[key] for key in vars(one).keys() - {"terrain", "orders", "duration"}
    ):
        return False
    first, second = (dict(vars(scenario.terrain)) for scenario in (one, other))
    heights = (np.array(terrain.pop("heights"), float) for terrain in (first, second))
    return np.array_equal(next(heights), next(heights), equal_nan=True) and first == second


def _figures(actor: Actor) -> dict[str, Any]:
    figures = figures_of(actor.size, actor.unit_type)
    return figures | {"speed": 0.0} if actor.unit_type and not actor.unit_type.can_move else figures


def _playable(
    site: Factory | Store, name: str, job_named: Callable[[str], str | None]
) -> Factory | Store | Obstacle:
    """A Job Factory without a job type still stands in the way."""
    if isinstance(site, Store):
        return replace(site, id=name)
    if not (job := job_named(site.job)):
        return Obstacle(site.position, radius=site.radius, id=name)
    return site if (site.id, site.job) == (name, job) else replace(site, id=name, job=job)


def _revised(kind: str, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """A shipped rule comes back when the scene's own of that name goes."""
    shipped = getattr(Rules(), kind)
    back = {key: shipped[key] for key in old if key not in new and key in shipped}
    return back | {key: rule for key, rule in new.items() if rule != old.get(key)}


def _movement(authored: Any) -> MovementSettings:
    values: dict[str, Any] = {"steering": authored.steering.lower()}
    for field in dataclasses.fields(MovementSettings):
        for allowed in getattr(field.type, "__metadata__", ()):
            assert isinstance(allowed, Range)
            # Blender's floats are single: a limit such as 1.1 comes back as a hair beyond it.
            values[field.name] = min(max(round(getattr(authored, field.name), 6), allowed.low), allowed.high)
    return MovementSettings(**values)


def _pieces(scenario: Changes, playing: set[str]) -> dict[str, Any]:
    units = [unit for unit in scenario.units if unit.id in playing]
    pieces: list[Any] = [*units, *scenario.obstacles, *scenario.factories, *scenario.stores]
    return {piece.id: piece for piece in pieces}


def _essence(piece: Any) -> Any:
    """Where a unit was authored no longer matters once it is playing."""
    return replace(piece, position=(0, 0), heading=0) if isinstance(piece, Unit) else piece
