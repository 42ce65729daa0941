"""Turns clauses into orders. Each command of the grammar is a method here."""

import cmath
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ..abilities.spec import AT_A_POINT, ON_A_UNIT
from ..arrays import Ints
from ..jobs.types import YIELDS
from ..orders import Command, Move, Patrol, Queueable, Research, Resume, Stance, Stop, Target, Use
from ..problem import Problem
from ..schema import Point, label_of
from ..world import World
from .aims import Aims
from .grammar import OTHERS, Clause
from .references import References, Wanted, items_of
from .roster import Roster
from .situation import Situation, Understood

Parts = dict[str, Any]
GROUPS = range(1, 11)
HOST = 50  # so many cannot all go for one of as many others


class Commands:
    """Those who are addressed become the selection. Nothing here changes the world."""

    def __init__(self, text: str, world: World, roster: Roster, situation: Situation) -> None:
        self._world, self._roster, self._formation = world, roster, situation.formation
        self._references = References(text, world, roster, situation)
        self._changes: dict[str, Any] = {"groups": {}}
        self._orders: list[Command] = []
        self._queue = False
        self._introduced = False  # the sentence has said who the selection is
        self._last: Queueable | None = None  # of this sentence, to the selection
        self._reached: complex | None = None  # where that leaves them

    def understand(self, clauses: tuple[Clause, ...]) -> Understood:
        told: list[str] = []
        for clause in clauses:
            if clause.trailing:
                self._references.require_addressee(clause.parts)
            if "who" in clause.parts and clause.command not in OTHERS:
                self._choose(self._references.units(clause.parts["who"]))
            self._queue = clause.queued or "then" in clause.parts or self._last is not None
            if self._queue and told and not self._last and clause.command not in OTHERS:
                self._queue = False  # "select the workers, then go there" waits for nothing
            told.append(getattr(self, f"_{clause.command}")(clause.parts))
        return Understood("; ".join(told), tuple(self._orders), **self._changes)

    def _select(self, parts: Parts) -> str:
        self._choose(self._references.units(parts["who"]))
        return f"Select {self._describe(self._rows)}"

    def _add(self, parts: Parts) -> str:
        self._choose(np.union1d(self._references.selection, self._references.units(parts["who"])))
        return f"Select {self._describe(self._rows)}"

    def _deselect(self, parts: Parts) -> str:
        rows = self._references.selection
        dropped = self._references.units(parts["who"], rows) if "who" in parts and len(rows) else rows
        self._choose(rows := np.setdiff1d(rows, dropped))
        return f"Select {self._describe(rows) if len(rows) else 'nothing'}"

    def _assign(self, parts: Parts, keep: bool = False) -> str:
        references, number = self._references, parts["number"]
        if number not in GROUPS:
            raise Problem(f"Group {number}", f"groups are numbered from {GROUPS[0]} to {GROUPS[-1]}")
        named = "who" in parts and not (items_of(parts["who"])[0].only_pointing and len(references.selection))
        rows = references.units(parts["who"]) if named else self._rows
        if keep:
            rows = np.union1d(rows, np.flatnonzero(self._roster.among(references.groups.get(number, ()))))
        references.groups[number] = self._changes["groups"][number] = self._ids_of(rows)
        return f"Group {number} is {self._describe(rows)}"

    def _enlist(self, parts: Parts) -> str:
        return self._assign(parts, keep=True)

    def _playback(self, parts: Parts) -> str:
        self._changes["playback"] = parts["playback"]
        return label_of(parts["playback"])

    def _stop(self, _parts: Parts) -> str:
        if not self._last:  # after another order they stop anyway
            self._orders.append(Stop(self._ids))
        return self._tell("stop")

    def _move(self, parts: Parts, attack: bool = False) -> str:
        point, name = self._aims.place(_wanted(parts, "there"))
        return self._march(parts, point, f"{'attack-move' if attack else 'move'} to {name}", attack)

    def _sweep(self, parts: Parts) -> str:
        return self._move(parts, attack=True)

    def _retreat(self, parts: Parts) -> str:
        point, name = self._aims.place(Wanted("home", ["store"], traits={"own", "nearest"}))
        return self._march(parts, point, f"move to {name}")

    def _attack(self, parts: Parts) -> str:
        item, roster, references = _wanted(parts), self._roster, self._references
        on_enemy = references.pointed is not None and (roster.is_unit & ~references.own())[references.pointed]
        if item.only_pointing and not on_enemy and ("here" in item.traits or references.pointed is None):
            return self._sweep(parts)
        matching = references.matching(item)
        if item.names and matching.any() and not (matching & (roster.is_unit | roster.is_factory)).any():
            return self._sweep(parts)
        enemy = self._aims.enemy(item)
        host = matching & roster.is_unit & (roster.team == roster.team[enemy])
        if item.plural and not item.pointing and min(len(self._rows), host.sum()) >= HOST:
            return self._march(parts, roster.point[host].mean(), f"attack-move on {item.said}", attack=True)
        return self._target(enemy, "attack")

    def _work(self, parts: Parts) -> str:
        thing, job = self._aims.job(_wanted(parts), parts.get("job"))
        kind = self._world.rules.job_types[job]
        verb = "escort" if job == "caravan" else label_of(job, kind).lower()
        return self._target(thing, verb + " from" * (kind.result in YIELDS))

    def _patrol(self, parts: Parts) -> str:
        items = [_wanted(parts, "there"), *(items_of(parts["other"]) if "other" in parts else ())]
        points, names = zip(*map(self._aims.place, items), strict=True)
        order = Patrol(self._ids, tuple(map(_pair, points)), queue=self._queue, formation=self._shape(parts))
        self._give(order, points[-1])
        return self._tell(f"patrol to {' and '.join(names)}")

    def _resume(self, _parts: Parts) -> str:
        if not any(self._world.units.authored[row].route for row in self._rows.tolist()):
            raise Problem(self._describe(self._rows), "there is no route to resume")
        self._give(Resume(self._ids, queue=self._queue), self._start)
        return self._tell("resume the route")

    def _form(self, parts: Parts) -> str:
        parts = {"formation": ("line" if "line_up" in parts else self._formation,)} | parts
        self._formation = self._changes["formation"] = self._shape(parts)
        if "what" in parts or "here" in parts:
            return self._move(parts)
        if not len(self._references.selection):
            return f"Formation: {label_of(self._formation)}"
        if isinstance(self._last, Move) and self._orders[-1] is self._last:  # "go there and form a line"
            self._orders[-1] = self._last = replace(self._last, formation=self._formation)
            return f"formation: {label_of(self._formation)}"
        facing = cmath.phase(np.exp(1j * self._world.units.heading[self._rows]).sum())
        return self._march(parts, self._start, "form up", facing=facing)

    def _hold(self, _parts: Parts) -> str:
        self._orders += [*[Stop(self._ids)] * (not self._last), Stance(self._ids, "hold")]
        return self._tell("hold position")

    def _stance(self, parts: Parts) -> str:
        self._orders.append(Stance(self._ids, parts["stance"]))
        return self._tell(f"{parts['stance']} stance")

    def _ability(self, parts: Parts) -> str:
        world, item, casting = self._world, _wanted(parts), self._world.game.casting
        names = [name for name in parts["ability"] if len(casting.having(self._rows, name))]
        kinds = AT_A_POINT if item.only_pointing and "here" in item.traits else ON_A_UNIT
        names = [name for name in names if item.said and world.rules.abilities[name].target in kinds] or names
        name = _only(names or parts["ability"][:1], world.rules.abilities)
        spec, at, on, aim = world.rules.abilities[name], None, None, ""
        label = label_of(name, spec)
        if self._queue:
            raise Problem(label, "an ability cannot be queued", "Say it when it is due")
        if refusal := casting.refusal(self._rows, name):
            raise Problem("", refusal[0].upper() + refusal[1:])
        if spec.target in ON_A_UNIT:
            on = self._roster.ids[self._aims.unit(item, name)]
            aim = f" on {on}"
        elif spec.target in AT_A_POINT:
            point, place = self._aims.place(_wanted(parts, "there"), beside=spec.target == "point")
            at, aim = _pair(point), f" at {place}"
        elif item.said:
            raise Problem(label, "it takes no target", "Name its user first")
        self._orders.append(Use(self._ids, name, at, on))
        return self._tell(f"use {label}{aim}")

    def _research(self, parts: Parts) -> str:
        team = self._references.team
        tree = self._world.research(team)
        name = _only(
            [name for name in parts["topic"] if tree[name].status == "available"] or parts["topic"], tree
        )
        if refusal := self._world.game.studies.refusal(team, name):
            raise Problem("", refusal)
        self._orders.append(Research(name, team))
        return f"Research {tree[name].label}"

    def _cancel(self, parts: Parts) -> str:
        team = self._references.team
        tree = self._world.research(team)
        if not (running := [name for name in parts.get("topic", tree) if tree[name].status == "running"]):
            raise Problem("", "No such research is under way")
        self._orders.append(Research(name := _only(running, tree), team, cancel=True))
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
        return complex(self._roster.point[self._rows].mean()) if self._reached is None else self._reached

    @property
    def _aims(self) -> Aims:
        return Aims(self._world, self._roster, self._references, self._rows, self._start)

    def _ids_of(self, rows: Ints) -> tuple[str, ...]:
        return tuple(self._roster.ids[row] for row in rows.tolist())

    def _choose(self, rows: Ints) -> None:
        if not np.array_equal(np.sort(self._references.selection), rows):
            self._last, self._reached, self._introduced = None, None, False
        self._references.selection = rows
        self._changes["selection"] = self._ids_of(rows)

    def _shape(self, parts: Parts) -> str:
        return _only(parts.get("formation", [self._formation]), self._world.rules.formations)

    def _march(
        self, parts: Parts, point: complex, words: str, attack: bool = False, facing: Any = None
    ) -> str:
        if "front" in parts:
            facing = cmath.phase(self._aims.place(items_of(parts["front"])[0], beside=False)[0] - point)
        shape = self._shape(parts)
        self._give(Move(self._ids, _pair(point), 0, self._queue, None, shape, facing, attack=attack), point)
        return self._tell(f"{words} in {label_of(shape)} formation" if "formation" in parts else words)

    def _target(self, thing: int, verb: str) -> str:
        self._give(Target(self._ids, self._roster.ids[thing], queue=self._queue), self._roster.point[thing])
        return self._tell(f"{verb} {self._roster.ids[thing]}")

    def _give(self, order: Queueable, reached: complex) -> None:
        self._orders.append(order)
        self._last, self._reached = order, complex(reached)

    def _tell(self, words: str) -> str:
        who = "" if self._introduced else f"{self._describe(self._rows)}: "
        self._introduced = True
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


def _wanted(parts: Parts, otherwise: str = "") -> Wanted:
    if "what" in parts:
        return items_of(parts["what"])[0]
    if "that" in parts:
        return Wanted("it", traits={"that"})
    return Wanted("there", traits={"here"}) if otherwise or "here" in parts else Wanted()


def _only(names: Any, table: dict[str, Any]) -> str:
    if len(names) > 1:
        labels = " or ".join(label_of(name, table[name]) for name in names)
        raise Problem("", f"That could be {labels}", "Say its whole name")
    return str(names[0])


def _pair(point: complex) -> Point:
    return float(point.real), float(point.imag)
