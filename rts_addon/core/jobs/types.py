"""Job types, as data: what each needs, what it brings about, and how a unit acts it out."""

from dataclasses import dataclass
from typing import Literal

# What can be true of a unit that has a job.
AT_TARGET = "target in reach"
AT_STORE = "store in reach"
STORE_KNOWN = "a store of its team"
HANDS_FREE = "hands free"
OTHER_LOAD = "another resource in hand"
CHUNK_READY = "a chunk to pick up"
LOADED = "resource in hand"
STORED = "resource in store"
DEFEATED = "target dead"


@dataclass(frozen=True)
class JobType:
    name: str
    label: str
    needs: tuple[str, ...]  # brought about in this order
    brings: tuple[str, ...]
    undoes: tuple[str, ...] = ()
    walks_to: Literal["target", "store"] | None = None
    pace: float = 1.0  # a factor on the unit's natural speed
    state: str | None = None  # shown stroke by stroke; without it the effect is immediate
    effect: Literal["cut", "pick_up", "unload", "strike"] | None = None
    resource: str | None = None  # Job Factories can offer the types that have one


def _cutting(name: str, label: str, state: str, resource: str) -> JobType:
    return JobType(
        name, label, (HANDS_FREE, AT_TARGET), (CHUNK_READY,), state=state, effect="cut", resource=resource
    )


JOB_TYPES = {
    job_type.name: job_type
    for job_type in (
        _cutting("harvest", "Harvest", "harvest", "food"),
        _cutting("chop_wood", "Chop Wood", "chop", "wood"),
        _cutting("mine", "Mine", "mine", "minerals"),
        JobType(
            "gather",
            "Gather",
            needs=(HANDS_FREE, CHUNK_READY, AT_TARGET),
            brings=(LOADED,),
            undoes=(HANDS_FREE, CHUNK_READY),
            state="gather",
            effect="pick_up",
            resource="wood",
        ),
        JobType("attack", "Attack", (AT_TARGET,), (DEFEATED,), state="attack", effect="strike"),
        JobType("approach", "Approach", (), (AT_TARGET,), (AT_STORE,), walks_to="target"),
        JobType("carry", "Carry", (STORE_KNOWN,), (AT_STORE,), (AT_TARGET,), walks_to="store", pace=0.7),
        JobType("deliver", "Deliver", (LOADED, AT_STORE), (STORED, HANDS_FREE), (LOADED,), effect="unload"),
        JobType("unload", "Unload", (OTHER_LOAD, AT_STORE), (HANDS_FREE,), (OTHER_LOAD,), effect="unload"),
    )
}


def factory_jobs() -> list[str]:
    return [name for name, job_type in JOB_TYPES.items() if job_type.resource]


def usable_at(offered: str) -> tuple[JobType, ...]:
    """The job types that a plan may use at a Job Factory: nobody mines a tree."""
    return tuple(kind for kind in JOB_TYPES.values() if kind.name == offered or kind.effect != "cut")
