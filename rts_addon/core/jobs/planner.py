"""Plans a job vector backwards from the wanted result."""

import functools

from .types import JobType

Facts = frozenset[str]
Vector = tuple[JobType, ...]


@functools.lru_cache(maxsize=1024)
def plan(wanted: str, facts: Facts, job_types: tuple[JobType, ...]) -> Vector | None:
    """The steps, first to last, that lead from the facts to the wanted one. None if there are none."""
    found = _bring_about(wanted, facts, job_types, frozenset())
    return found[0] if found else None


def _bring_about(
    wanted: str, facts: Facts, job_types: tuple[JobType, ...], pursued: Facts
) -> tuple[Vector, Facts] | None:
    if wanted in facts:
        return (), facts
    if wanted in pursued:  # it would need itself
        return None
    ways = (
        _through(kind, facts, job_types, pursued | {wanted}) for kind in job_types if wanted in kind.brings
    )
    return min(filter(None, ways), key=lambda way: len(way[0]), default=None)


def _through(
    last: JobType, facts: Facts, job_types: tuple[JobType, ...], pursued: Facts
) -> tuple[Vector, Facts] | None:
    steps: Vector = ()
    for need in last.needs:
        found = _bring_about(need, facts, job_types, pursued)
        if not found:
            return None
        steps, facts = steps + found[0], found[1]
    if not facts.issuperset(last.needs):  # meeting a later need undid an earlier one
        return None
    return (*steps, last), facts.difference(last.undoes).union(last.brings)
