"""Plans a job vector by goal-oriented action planning (GOAP), chaining backwards from the wanted result.

The state is a set of facts, which are plain strings. The search is depth-first: it tries each task that
brings the wanted fact about, plans that task's needs in order, and keeps the shortest plan. Plans are cached,
since many units ask the same question.
"""

import functools
from typing import NamedTuple

Facts = frozenset[str]


class Task(NamedTuple):
    """A GOAP action: the facts that it needs, those that it brings about, and those that it undoes."""

    name: str
    label: str
    needs: tuple[str, ...]
    brings: tuple[str, ...]
    undoes: tuple[str, ...] = ()


class Step(NamedTuple):
    """One task in a job vector, with the reason why it is there."""

    task: Task
    brings: str  # the fact for which it is in the vector
    needed_by: Task | None  # the later step that needs that fact; None for the wanted result

    @property
    def why(self) -> str:
        return f"{self.needed_by.label} needs {self.brings}" if self.needed_by else f"Wanted: {self.brings}"


Vector = tuple[Step, ...]  # a job vector: a plan, first step first
_PartialPlan = tuple[Vector, Facts]  # some steps, and the facts that hold after them


@functools.lru_cache(maxsize=4096)
def plan(wanted: str, facts: Facts, tasks: tuple[Task, ...]) -> Vector | None:
    """Return the steps, first to last, that lead from the facts to the wanted one, or None if none do."""
    found = _achieve(wanted, None, facts, tasks, frozenset())
    return found[0] if found else None


def dead_end(wanted: str, facts: Facts, tasks: tuple[Task, ...]) -> tuple[Task | None, str]:
    """Explain a failed plan: return the task that is blocked, and the fact that it cannot get."""
    needed_by, pursued = None, {wanted}
    while task := next((task for task in tasks if wanted in task.brings), None):
        unmet = next((need for need in task.needs if plan(need, facts, tasks) is None), None)
        if unmet is None or unmet in pursued:  # its needs undo each other, or it needs itself
            return task, unmet or task.needs[-1]
        needed_by, wanted = task, unmet
        pursued.add(wanted)
    return needed_by, wanted


def _achieve(
    wanted: str, needed_by: Task | None, facts: Facts, tasks: tuple[Task, ...], pursued: Facts
) -> _PartialPlan | None:
    """Return the shortest plan for one fact. `pursued` holds the facts that are being planned for already."""
    if wanted in facts:
        return (), facts
    if wanted in pursued:  # it would need itself
        return None
    last_steps = (Step(task, wanted, needed_by) for task in tasks if wanted in task.brings)
    plans = (_plan_ending_in(last, facts, tasks, pursued | {wanted}) for last in last_steps)
    return min(filter(None, plans), key=lambda partial: len(partial[0]), default=None)


def _plan_ending_in(last: Step, facts: Facts, tasks: tuple[Task, ...], pursued: Facts) -> _PartialPlan | None:
    """Plan for each need of the last step in turn. Returns all the steps, and the facts after them."""
    steps: Vector = ()
    for need in last.task.needs:
        found = _achieve(need, last.task, facts, tasks, pursued)
        if not found:
            return None
        steps, facts = steps + found[0], found[1]
    if not facts.issuperset(last.task.needs):  # meeting a later need undid an earlier one
        return None
    return (*steps, last), facts.difference(last.task.undoes).union(last.task.brings)
