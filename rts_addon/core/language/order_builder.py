"""Turns parsed clauses into orders and changes of the selection."""

import cmath
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Ints
from ..base.known_names import label_of
from ..base.problem import Problem
from ..base.schema import Place
from ..navigation.ground.places import place_on
from ..scenario.orders import Command, Move, Patrol, Queueable, Research, Resume, Stance, Stop, Target, Use
from ..scenario.rules.abilities import AT_A_POINT, ON_A_UNIT
from ..scenario.rules.job_types import YIELDS
from ..world import World
from .building_orders import placing_order, training_order
from .entity_index import EntityIndex
from .grammar import CONTROL_FORMS, Clause
from .reference_resolver import NounPhrase, ReferenceResolver, noun_phrases
from .situation import Interpretation, Situation
from .target_resolver import TargetResolver

Parts = dict[str, Any]
GROUPS = range(1, 11)
MASS_ATTACK_SIZE = 50  # from this many on both sides, an attack is an attack-move and not aimed at one enemy


class OrderBuilder:
    """Interprets the clauses of one parse, without changing the world.

    Each command of the grammar has a method of its name, which records its orders and returns the text that
    confirms them. Units that a clause addresses become the selection.
    """

    def __init__(self, text: str, world: World, entities: EntityIndex, situation: Situation) -> None:
        self._world, self._entities, self._formation = world, entities, situation.formation
        self._references = ReferenceResolver(text, world, entities, situation)
        self._changes: dict[str, Any] = {"groups": {}}
        self._orders: list[Command] = []
        self._queue = False
        self._selection_named = False  # the confirmation has already named the selection
        self._last: Queueable | None = None  # this sentence's last order to the selection
        self._reached: complex | None = None  # where that order leaves them

    def understand(self, clauses: tuple[Clause, ...]) -> Interpretation:
        confirmations: list[str] = []
        for clause in clauses:
            if clause.trailing:
                self._references.require_addressee(clause.parts)
            if "who" in clause.parts and clause.command not in CONTROL_FORMS:
                self._set_selection(self._references.units(clause.parts["who"]))
            self._queue = clause.queued or "then" in clause.parts or self._last is not None
            if self._queue and confirmations and not self._last and clause.command not in CONTROL_FORMS:
                self._queue = False  # "select the workers, then go there" waits for nothing
            confirmations.append(getattr(self, f"_{clause.command}")(clause.parts))
        return Interpretation("; ".join(confirmations), tuple(self._orders), **self._changes)

    def _select(self, parts: Parts) -> str:
        self._set_selection(self._references.units(parts["who"]))
        return f"Select {self._describe(self._rows)}"

    def _add(self, parts: Parts) -> str:
        self._set_selection(np.union1d(self._references.selection, self._references.units(parts["who"])))
        return f"Select {self._describe(self._rows)}"

    def _deselect(self, parts: Parts) -> str:
        rows = self._references.selection
        dropped = self._references.units(parts["who"], rows) if "who" in parts and len(rows) else rows
        self._set_selection(rows := np.setdiff1d(rows, dropped))
        return f"Select {self._describe(rows) if len(rows) else 'nothing'}"

    def _assign(self, parts: Parts, keep: bool = False) -> str:
        references, number = self._references, parts["number"]
        if number not in GROUPS:
            raise Problem(f"Group {number}", f"groups are numbered from {GROUPS[0]} to {GROUPS[-1]}")
        named = "who" in parts and not (
            noun_phrases(parts["who"])[0].only_pointing and len(references.selection)
        )
        rows = references.units(parts["who"]) if named else self._rows
        if keep:
            rows = np.union1d(rows, np.flatnonzero(self._entities.among(references.groups.get(number, ()))))
        references.groups[number] = self._changes["groups"][number] = self._ids_of(rows)
        return f"Group {number} is {self._describe(rows)}"

    def _add_to_group(self, parts: Parts) -> str:
        return self._assign(parts, keep=True)

    def _playback(self, parts: Parts) -> str:
        self._changes["playback"] = parts["playback"]
        return label_of(parts["playback"])

    def _stop(self, _parts: Parts) -> str:
        if not self._last:  # after another order they stop anyway
            self._orders.append(Stop(self._ids))
        return self._confirmation("stop")

    def _move(self, parts: Parts, attack: bool = False) -> str:
        point, name = self._targets.place(_object_of(parts, "there"))
        return self._give_move(parts, point, f"{'attack-move' if attack else 'move'} to {name}", attack)

    def _attack_move(self, parts: Parts) -> str:
        return self._move(parts, attack=True)

    def _retreat(self, parts: Parts) -> str:
        point, name = self._targets.place(NounPhrase("home", ["store"], traits={"own", "nearest"}))
        return self._give_move(parts, point, f"move to {name}")

    def _attack(self, parts: Parts) -> str:
        item, entities, references = _object_of(parts), self._entities, self._references
        on_enemy = (
            references.pointed is not None and (entities.is_unit & ~references.own())[references.pointed]
        )
        if item.only_pointing and not on_enemy and ("here" in item.traits or references.pointed is None):
            return self._attack_move(parts)
        matching = references.matching(item)
        if item.names and matching.any() and not (matching & (entities.is_unit | entities.is_factory)).any():
            return self._attack_move(parts)
        enemy = self._targets.enemy(item)
        enemies = matching & entities.is_unit & (entities.team == entities.team[enemy])
        if item.plural and not item.pointing and min(len(self._rows), enemies.sum()) >= MASS_ATTACK_SIZE:
            middle, z = entities.point[enemies].mean(), float(np.median(entities.z[enemies]))
            place = place_on(self._world.ground.surface, middle, z)
            return self._give_move(parts, place, f"attack-move on {item.said}", attack=True)
        return self._target(enemy, "attack")

    def _work(self, parts: Parts) -> str:
        entity, job = self._targets.job(_object_of(parts), parts.get("job"))
        kind = self._world.rules.job_types[job]
        verb = "escort" if job == "caravan" else label_of(job, kind).lower()
        return self._target(entity, verb + " from" * (kind.result in YIELDS))

    def _patrol(self, parts: Parts) -> str:
        items = [_object_of(parts, "there"), *(noun_phrases(parts["other"]) if "other" in parts else ())]
        points, names = zip(*map(self._targets.place, items), strict=True)
        order = Patrol(self._ids, points, queue=self._queue, formation=self._formation_in(parts))
        self._give(order, complex(*points[-1][:2]))
        return self._confirmation(f"patrol to {' and '.join(names)}")

    def _resume(self, _parts: Parts) -> str:
        if not any(self._world.units.authored[row].route for row in self._rows.tolist()):
            raise Problem(self._describe(self._rows), "there is no route to resume")
        self._give(Resume(self._ids, queue=self._queue), self._start)
        return self._confirmation("resume the route")

    def _form(self, parts: Parts) -> str:
        parts = {"formation": ("line" if "line_up" in parts else self._formation,)} | parts
        self._formation = self._changes["formation"] = self._formation_in(parts)
        if "what" in parts or "here" in parts:
            return self._move(parts)
        if not len(self._references.selection):
            return f"Formation: {label_of(self._formation)}"
        if isinstance(self._last, Move) and self._orders[-1] is self._last:  # "go there and form a line"
            self._orders[-1] = self._last = replace(self._last, formation=self._formation)
            return f"formation: {label_of(self._formation)}"
        facing = cmath.phase(np.exp(1j * self._world.units.heading[self._rows]).sum())
        z = float(np.median(self._entities.z[self._rows])) if self._reached is None else np.nan
        place = place_on(self._world.ground.surface, self._start, z)
        return self._give_move(parts, place, "form up", facing=facing)

    def _hold(self, _parts: Parts) -> str:
        if not self._last:
            self._orders.append(Stop(self._ids))
        self._orders.append(Stance(self._ids, "hold"))
        return self._confirmation("hold position")

    def _stance(self, parts: Parts) -> str:
        self._orders.append(Stance(self._ids, parts["stance"]))
        return self._confirmation(f"{parts['stance']} stance")

    def _ability(self, parts: Parts) -> str:
        world, item = self._world, _object_of(parts)
        names = [name for name in parts["ability"] if len(world.ability_owners(self._rows, name))]
        kinds = AT_A_POINT if item.only_pointing and "here" in item.traits else ON_A_UNIT
        names = [name for name in names if item.said and world.rules.abilities[name].target in kinds] or names
        name = _unambiguous(names or parts["ability"][:1], world.rules.abilities)
        spec, at, on, aim = world.rules.abilities[name], None, None, ""
        label = label_of(name, spec)
        if self._queue:
            raise Problem(label, "an ability cannot be queued", "Say it when it is due")
        if refusal := world.ability_refusal(self._rows, name):
            raise Problem("", refusal[0].upper() + refusal[1:])
        if spec.target in ON_A_UNIT:
            on = self._entities.ids[self._targets.unit(item, name)]
            aim = f" on {on}"
        elif spec.target in AT_A_POINT:
            at, place = self._targets.place(_object_of(parts, "there"), beside=spec.target == "point")
            aim = f" at {place}"
        elif item.said:
            raise Problem(label, "it takes no target", "Name its user first")
        self._orders.append(Use(self._ids, name, at, on))
        return self._confirmation(f"use {label}{aim}")

    def _train(self, parts: Parts) -> str:
        name = _unambiguous(parts["trainee"], dict.fromkeys(parts["trainee"]))
        order = training_order(self._world, self._entities, self._references, name, parts)
        self._orders.append(order)
        return f"{order.building}: train {order.count} {label_of(name)}"

    def _construct(self, parts: Parts) -> str:
        name = _unambiguous(parts["building_type"], self._world.rules.building_types)
        at, place = self._targets.place(_object_of(parts, "there"), beside=False)
        order = placing_order(self._world, self._rows, name, at, self._queue)
        self._give(order, complex(*at[:2]))
        return self._confirmation(f"build {label_of(name)} at {place}")

    def _research(self, parts: Parts) -> str:
        team = self._references.team
        tree = self._world.research(team)
        name = _unambiguous(
            [name for name in parts["topic"] if tree[name].status == "available"] or parts["topic"], tree
        )
        if refusal := self._world.research_refusal(team, name):
            raise Problem("", refusal)
        self._orders.append(Research(name, team))
        return f"Research {tree[name].label}"

    def _cancel(self, parts: Parts) -> str:
        team = self._references.team
        tree = self._world.research(team)
        if not (running := [name for name in parts.get("topic", tree) if tree[name].status == "running"]):
            raise Problem("", "No such research is under way")
        self._orders.append(Research(name := _unambiguous(running, tree), team, cancel=True))
        return f"Cancel the research of {tree[name].label}"

    @property
    def _rows(self) -> Ints:
        if not len(self._references.selection):
            raise Problem("", "No unit is selected", 'Select some, or say who: "everyone, go there"')
        return self._references.selection

    @property
    def _ids(self) -> tuple[str, ...]:
        return self._ids_of(self._rows)

    @property
    def _start(self) -> complex:
        return complex(self._entities.point[self._rows].mean()) if self._reached is None else self._reached

    @property
    def _targets(self) -> TargetResolver:
        return TargetResolver(self._world, self._entities, self._references, self._rows, self._start)

    def _ids_of(self, rows: Ints) -> tuple[str, ...]:
        return tuple(self._entities.ids[row] for row in rows.tolist())

    def _set_selection(self, rows: Ints) -> None:
        if not np.array_equal(np.sort(self._references.selection), rows):
            self._last, self._reached, self._selection_named = None, None, False
        self._references.selection = rows
        self._changes["selection"] = self._ids_of(rows)

    def _formation_in(self, parts: Parts) -> str:
        return _unambiguous(parts.get("formation", [self._formation]), self._world.rules.formations)

    def _give_move(
        self, parts: Parts, place: Place, words: str, attack: bool = False, facing: Any = None
    ) -> str:
        point = complex(*place[:2])
        if "front" in parts:
            faced = self._targets.place(noun_phrases(parts["front"])[0], beside=False)[0]
            facing = cmath.phase(complex(*faced[:2]) - point)
        shape = self._formation_in(parts)
        self._give(Move(self._ids, place, 0, self._queue, None, shape, facing, attack=attack), point)
        return self._confirmation(
            f"{words} in {label_of(shape)} formation" if "formation" in parts else words
        )

    def _target(self, entity: int, verb: str) -> str:
        self._give(
            Target(self._ids, self._entities.ids[entity], queue=self._queue), self._entities.point[entity]
        )
        return self._confirmation(f"{verb} {self._entities.ids[entity]}")

    def _give(self, order: Queueable, reached: complex) -> None:
        self._orders.append(order)
        self._last, self._reached = order, complex(reached)

    def _confirmation(self, words: str) -> str:
        who = "" if self._selection_named else f"{self._describe(self._rows)}: "
        self._selection_named = True
        return f"{who}{'then ' * self._queue}{words}"

    def _describe(self, rows: Ints) -> str:
        if len(rows) <= 2:
            return " and ".join(self._ids_of(rows))
        units = self._world.units
        (kind, count), *_ = Counter(units.type[rows].tolist()).most_common(1)
        name = units.type_names[kind] if count == len(rows) else None
        stems = {stem.rstrip("0123456789#._ ") for stem in self._ids_of(rows)}
        title = stems.pop() if len(stems) == 1 else name and label_of(name)
        return f"{len(rows)} units ({title})" if title else f"{len(rows)} units"


def _object_of(parts: Parts, otherwise: str = "") -> NounPhrase:
    if "what" in parts:
        return noun_phrases(parts["what"])[0]
    if "that" in parts:
        return NounPhrase("it", traits={"that"})
    return NounPhrase("there", traits={"here"}) if otherwise or "here" in parts else NounPhrase()


def _unambiguous(names: Any, table: dict[str, Any]) -> str:
    if len(names) > 1:
        labels = " or ".join(label_of(name, table[name]) for name in names)
        raise Problem("", f"That could be {labels}", "Say its whole name")
    return str(names[0])
