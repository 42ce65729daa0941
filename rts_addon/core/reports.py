"""Read-only reports on a running game, for tests, scripts and the inspectors. Each is derived on request."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from .base.clock import DT
from .base.events import Event
from .base.known_names import label_of
from .game import Game
from .scenario.rules import job_types
from .scenario.rules.job_planner import Step, Task, Vector, plan
from .scenario.rules.job_tasks import FIGHTING
from .scenario.rules.skills import STANCES
from .state.activity import ACTIVITY_LABELS, Activity
from .systems.approach.targets import Destination


@dataclass(frozen=True)
class UnitReport:
    """A unit's place, health, animation state and job vector, as `World.unit` returns them."""

    position: tuple[float, float, float]
    heading: float
    health: float
    state: str  # what its state machines show
    job_vector: tuple[str, ...]  # the step under way, then those that follow
    load: int
    team: str
    type: str | None


@dataclass(frozen=True)
class StepReport:
    """One step of a job vector, and why it is there."""

    name: str
    label: str
    why: str


@dataclass(frozen=True)
class Inspection:
    """What a unit is doing, what it sees, and its statuses, as `World.inspect` returns them."""

    doing: str  # in a few words
    target: str | None  # the id of what its job is about
    steps: tuple[StepReport, ...]  # the step under way, then those that follow
    friends: tuple[str, ...]  # that it sees, the nearest first
    enemies: tuple[str, ...]
    stance: str
    status: dict[str, float]  # the seconds left of each Status Effect
    carrying: str  # the resource, if any
    last_problem: Event | None
    markers: tuple[Event, ...]  # the last few pose markers that it has passed, the latest first


@dataclass(frozen=True)
class AbilityReport:
    """Whether a selection can use one ability that some of its units have."""

    name: str
    label: str
    wait: float  # seconds until the first of them has it ready
    refusal: str  # why none can use it now; empty if one can


# The reports on a unit whose row has gone to another. Nothing is known of it but that it is dead.
GONE = UnitReport((np.nan, np.nan, np.nan), np.nan, 0.0, "death", (), 0, "", None)
GONE_INSPECTION = Inspection("Dead", None, (), (), (), "", {}, "", None, ())


def report_unit(game: Game, row: int) -> UnitReport:
    units = game.units
    x, y = units.position[row].tolist()
    return UnitReport(
        position=(x, y, units.z.item(row)),
        heading=float(units.heading[row]),
        health=float(units.health[row]),
        state=game.animator.state_name(row),
        job_vector=tuple(step.task.name for step in _job_of(game, row)[1]),
        load=int(units.load[row]),
        team=units.team_of(row),
        type=units.authored[row].type,
    )


def inspect_unit(game: Game, row: int) -> Inspection:
    units, tick = game.units, game.journal.tick
    target, vector = _job_of(game, row)
    friends, enemies = game.perception.seen_by(row)
    ends = units.status_ends()
    return Inspection(
        doing=_describe_activity(game, row, vector),
        target=units.ids[target] if isinstance(target, int) else getattr(target, "id", None),
        steps=tuple(StepReport(step.task.name, step.task.label, step.why) for step in vector),
        friends=tuple(map(units.ids.__getitem__, friends.tolist())),
        enemies=tuple(map(units.ids.__getitem__, enemies.tolist())),
        stance=STANCES[units.stance[row]],
        status={name: float(until[row] - tick) * DT for name, until in ends.items() if until[row] > tick},
        carrying=units.load_resource[row] if units.load[row] else "",
        last_problem=game.journal.last_problem.get(units.ids[row]),
        markers=tuple(
            Event(at, "marker", units.ids[row], detail=name) for name, at in game.animator.recent_markers(row)
        ),
    )


def report_abilities(game: Game, rows: np.ndarray) -> list[AbilityReport]:
    """Report on each ability that any of these units has."""
    kinds = np.flatnonzero(np.bincount(game.units.type[rows])).tolist()
    names = dict.fromkeys(name for kind in kinds for name in game.units.types[kind].abilities)
    return [
        AbilityReport(
            name,
            label_of(name, game.rules.abilities[name]),
            float(game.casting.wait(game.casting.having(rows, name), name).min()),
            game.casting.refusal(rows, name),
        )
        for name in names
    ]


def count_resources(game: Game) -> dict[str, dict[str, int]]:
    """Count each resource by where it is. Its sum stays the same, unless an edit adds some."""
    where: dict[str, Counter[str]] = {name: Counter() for name in ("standing", "loose", "carried", "stock")}
    where |= {"spent": game.stock.spent, "removed": Counter()}
    for site in game.sites.factories.values():
        place = "removed" if not site.present else "loose" if site.loose else "standing"
        where[place][site.resource] += site.amount + site.cut
    for row in np.flatnonzero(game.units.load).tolist():
        where["carried"][game.units.load_resource[row]] += int(game.units.load[row])
    for amounts in game.stock.by_team.values():
        where["stock"].update(amounts)
    resources = sorted({resource for counter in where.values() for resource in counter} - {""})
    return {
        resource: {place: counter[resource] for place, counter in where.items()} for resource in resources
    }


def summarize(game: Game, most: int = 8) -> str:
    """Describe in one line what the first few units are doing, the latest problems, and the stock."""
    rows = game.units.in_play().tolist()
    doing = [
        f"{game.units.ids[row]}: {_describe_activity(game, row, _job_of(game, row)[1])}"
        for row in rows[:most]
    ]
    problems = sorted(game.journal.last_problem.values(), key=lambda event: -event.tick)[:most]
    remarks = [f"At {event.tick * DT:.1f} s, {event.subject}: {event.detail}" for event in problems]
    remarks += [
        f"{label_of(name, job)} {job.doubt}" for name, job in game.rules.job_types.items() if job.doubt
    ]
    if stock := {team: dict(amounts) for team, amounts in game.stock.by_team.items() if amounts}:
        remarks.append(f"The stock is {stock}")
    if len(rows) > most:
        doing.append("and so on")
    return ". ".join([", ".join(doing) or "There are no units", *remarks])


def _job_of(game: Game, row: int) -> tuple[Destination | None, Vector]:
    """Return the unit's target and job vector. A fight or an escort is described as a vector too."""
    if game.units.fighting[row]:
        rows, enemy = np.array([row]), int(game.combat.enemy[row])
        there = game.units.stroking[row] or game.combat.in_reach(rows, np.array([enemy]))[0]
        facts = frozenset([job_types.AT_TARGET] if there else [])
        return enemy, plan(job_types.DEFEATED, facts, FIGHTING) or ()
    if job := game.job_system.jobs.get(row):
        return job.target, job.vector
    if group := game.escorts.group_of.get(row):
        task = Task(group.job, label_of(group.job, game.rules.job_types[group.job]), (), ())
        return group.leader, (Step(task, group.result, None),)
    return None, ()


def _describe_activity(game: Game, row: int, vector: Vector) -> str:
    if not game.units.alive[row]:
        return "Dead"
    if game.approach.waiting[row]:
        return "Waiting for a place"
    if vector:
        return vector[0].task.label
    if cast := game.casting.casts.get(row):
        return label_of(cast.name, cast.ability)
    activity = Activity(game.units.activity.item(row))
    if activity in ACTIVITY_LABELS:
        return ACTIVITY_LABELS[activity]
    return "Move" if game.crowd.travelling[row] else "Idle"
