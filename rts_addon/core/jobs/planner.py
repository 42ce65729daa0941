"""Plans a job vector backwards from the wanted result."""

import functools
from typing import NamedTuple

Facts = frozenset[str]


class Task(NamedTuple):
    """Something that a unit can do, as the planner sees it."""

    name: str
    label: str
    needs: tuple[str, ...]
    brings: tuple[str, ...]
    undoes: tuple[str, ...] = ()


class Step(NamedTuple):
    task: Task
    brings: str  # the fact for which it is in the vector
    needed_by: Task | None  # the later step that needs that fact; None for the wanted result

    @property
    def why(self) -> str:
        return f"{self.needed_by.label} needs {self.brings}" if self.needed_by else f"Wanted: {self.brings}"


Vector = tuple[Step, ...]
_PartialPlan = tuple[Vector, Facts]


@functools.lru_cache(maxsize=4096)
def plan(wanted: str, facts: Facts, tasks: tuple[Task, ...]) -> Vector | None:
    """The steps, first to last, that lead from the facts to the wanted one. None if there are none."""
    found = _achieve(wanted, None, facts, tasks, frozenset())
    return found[0] if found else None


def dead_end(wanted: str, facts: Facts, tasks: tuple[Task, ...]) -> tuple[Task | None, str]:
    """Why there is no plan: the fact that cannot be brought about, and the task that needs it."""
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
    if wanted in facts:
        return (), facts
    if wanted in pursued:  # it would need itself
        return None
    last_steps = (Step(task, wanted, needed_by) for task in tasks if wanted in task.brings)
    plans = (_plan_ending_in(last, facts, tasks, pursued | {wanted}) for last in last_steps)
    return min(filter(None, plans), key=lambda partial: len(partial[0]), default=None)


def _plan_ending_in(last: Step, facts: Facts, tasks: tuple[Task, ...], pursued: Facts) -> _PartialPlan | None:
    steps: Vector = ()
    for need in last.task.needs:
        found = _achieve(need, last.task, facts, tasks, pursued)
        if not found:
            return None
        steps, facts = steps + found[0], found[1]
    if not facts.issuperset(last.task.needs):  # meeting a later need undid an earlier one
        return None
    return (*steps, last), facts.difference(last.task.undoes).union(last.task.brings)
