"""Turns job types into the planner's tasks: the job itself, those that lead up to it, and the walks."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...base.known_names import label_of, suggest
from ...base.problem import Problem
from .job_planner import Facts, Task, Vector, dead_end, plan
from .job_types import (
    AFFORDED,
    AT_STORE,
    AT_TARGET,
    ATTACK,
    CHUNK_READY,
    DEFEATED,
    DERIVED,
    GATHER,
    HANDS_FREE,
    LOADED,
    NEEDS,
    OTHER_LOAD,
    STORE_KNOWN,
    STORED,
    YIELDS,
    JobType,
)

CARRY_PACE = 0.7  # factor on the natural speed of a unit with a load
APPROACH, CARRY = "approach", "carry"
DELIVER = Task("deliver", "Deliver", (LOADED, AT_STORE), (STORED, HANDS_FREE), (LOADED,))
UNLOAD = Task("unload", "Unload", (OTHER_LOAD, AT_STORE), (HANDS_FREE,), (OTHER_LOAD,))
FIGHTING = (
    Task(ATTACK, "Attack", (AT_TARGET,), (DEFEATED,)),
    Task(APPROACH, "Approach", (), (AT_TARGET,)),
)
RESERVED_NAMES = (APPROACH, CARRY, DELIVER.name, UNLOAD.name, ATTACK)


@dataclass(frozen=True, eq=False)
class PlanningDomain:
    """The planning domain of one job: its goal, and the tasks that the planner may use for it.

    Each job has a domain of its own, so that a unit never plans to mine a tree.
    """

    name: str
    wanted: str
    tasks: tuple[Task, ...]
    kinds: Mapping[str, JobType]  # of the tasks that are job types
    elsewhere: Mapping[str, str]  # a fact such as "Dig Bait in reach" -> the job that is offered there

    @property
    def usual_facts(self) -> Facts:
        """The facts of a unit that stands anywhere with empty hands, and whose team has a store and stock."""
        return frozenset({STORE_KNOWN, HANDS_FREE, *map(afforded, self.kinds)})

    @property
    def usual_vector(self) -> Vector | None:
        """The plan from `usual_facts`, which the interface shows as an example."""
        return plan(self.wanted, self.usual_facts, self.tasks)

    def explain(self, facts: Facts) -> str:
        """Say why the planner finds nothing, where the cause is not the lack of a store or of stock."""
        task, fact = dead_end(self.wanted, facts, self.tasks)
        needs = f"{task.label} needs {fact!r}" if task else f"it needs {fact!r}"
        if not any(fact in other.brings for other in self.tasks):
            known = sorted({*NEEDS, *(other.brings[0] for other in self.tasks)})
            return f"{needs}, which no job type brings about here. {suggest(fact, known)}"
        return f"{needs}, which cannot hold at the time: its needs undo each other, or go in a circle"


def planning_domain(name: str, job_types: Mapping[str, JobType]) -> PlanningDomain:
    """Build a job's planning domain, with every job type that brings about a fact that it needs."""
    offered = job_types[name]
    kinds = {name: offered}
    if offered.result == CHUNK_READY:
        kinds[GATHER] = job_types[GATHER]
    lacking = [need for need in offered.needs if need not in DERIVED]
    for fact in lacking:
        for other, kind in job_types.items():
            if kind.result == fact and other not in kinds:
                kinds[other] = kind
                lacking += [need for need in kind.needs if need not in DERIVED]
    places = {
        other: f"{label_of(other, kind)} in reach"
        for other, kind in kinds.items()
        if other not in (name, GATHER) and AT_TARGET in kind.needs
    }
    positions = (AT_TARGET, AT_STORE, *places.values())

    def walk(task_name: str, label: str, spot: str, *needs: str) -> Task:
        return Task(task_name, label, needs, (spot,), tuple(other for other in positions if other != spot))

    tasks = (
        *(_task(other, kind, places.get(other, AT_TARGET), positions) for other, kind in kinds.items()),
        *(walk(APPROACH, "Approach", spot) for spot in (AT_TARGET, *places.values())),
        walk(CARRY, "Carry", AT_STORE, STORE_KNOWN),
        DELIVER,
        UNLOAD,
    )
    wanted = STORED if offered.result in YIELDS else offered.result
    return PlanningDomain(name, wanted, tasks, kinds, {spot: other for other, spot in places.items()})


def unplannable(name: str, job_types: Mapping[str, JobType]) -> Problem | None:
    """Return the problem that keeps this job from being planned even with a store and stock, if any."""
    domain = planning_domain(name, job_types)
    if name == GATHER or domain.usual_vector is not None:
        return None
    return Problem(label_of(name, job_types[name]), domain.explain(domain.usual_facts))


def afforded(name: str) -> str:
    """Return the fact that the team can pay for this job type."""
    return f"{AFFORDED} for {name}"


def _task(name: str, kind: JobType, place: str, positions: tuple[str, ...]) -> Task:
    """Make a job type's task. Needs to be somewhere come last, since a walk undoes where the unit stood."""
    own = (place if need == AT_TARGET else need for need in kind.needs if need != AFFORDED)
    implied = (HANDS_FREE,) if kind.result in YIELDS else ()
    needs = sorted(dict.fromkeys((afforded(name), *implied, *own)), key=lambda need: need in positions)
    undoes = (HANDS_FREE, CHUNK_READY) if kind.result == LOADED else ()
    return Task(name, label_of(name, kind), tuple(needs), (kind.result,), (*undoes, *kind.uses_up))
