"""Job Factories and stores during play: what is left in each, and the ground that it takes up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...base.schema import z_of
from ...navigation.geometry.level import Obstacle
from ...navigation.geometry.outline import Outline
from ...scenario.entities import Factory, Store
from ...scenario.rules.job_types import BUILT, GATHER, REPAIRED, YIELDS, JobType
from ...state.stock import Cost
from ..approach.targets import StaticTarget


@dataclass(eq=False, kw_only=True)
class FactorySite(StaticTarget):
    """The state of one Job Factory during play. `spec` is what the scenario says of it."""

    REVISED = (*StaticTarget.REVISED, "spec", "kind", "dropped")

    spec: Factory
    kind: JobType
    amount: int  # still to be cut, picked up or worked through
    cut: int = 0  # cut by its workers, and not yet picked up
    present: bool = True  # it offers its job
    finished: bool = False  # emptied, built or repaired
    dropped: bool = False  # a chunk that fell during play
    attended: bool = False  # such a chunk, whose cutter is still adding to it
    paid: tuple[str, Cost] | None = None  # the team that has paid to build it, and what it paid
    team: str | None = None  # whose building rises here. Its amount is then the work left, in ticks

    @property
    def resource(self) -> str:
        """The resource that it yields. Empty where its amount is work, as at a building site."""
        return (self.spec.resource or self.kind.resource or "") if self.kind.result in YIELDS else ""

    @property
    def cost(self) -> Cost:
        return self.kind.cost if self.spec.cost is None else self.spec.cost

    @property
    def has_work(self) -> bool:
        """Whether a click on it gives a job: it is there, and something is left to cut or to pick up."""
        return self.present and bool(self.amount or self.cut)

    @property
    def loose(self) -> bool:
        """Whether it is a loose chunk, which needs no cutting and is walked over."""
        return self.spec.job == GATHER

    @property
    def progress(self) -> float:
        """From 0 to 1: how much of it has been taken, built or repaired."""
        return 1 - self.amount / self.spec.amount if self.spec.amount else 1.0

    @property
    def is_obstacle(self) -> bool:
        """Whether it blocks the way now. A tree does until it is felled, and a building once it is built.

        A team's building does so while it rises too, from when it has left `SiteRegistry.rising`.
        """
        if self.team is not None:
            return True
        if self.kind.result == BUILT:
            return self.finished
        return not self.loose and (not self.finished or self.kind.result == REPAIRED)


@dataclass(eq=False, kw_only=True)
class StoreSite(StaticTarget):
    """A store during play, where a team's units deliver their loads."""

    team: str


def obstacle_of(piece: Factory | Store) -> Obstacle:
    """Return the ground that a Job Factory or a store takes up: its outlines, or else its disc."""
    return Obstacle(
        piece.position, None if piece.outlines else piece.radius, outlines=piece.outlines, top=piece.top
    )


def ground_taken(
    factories: Iterable[Factory], stores: Iterable[Store], job_types: Mapping[str, JobType]
) -> dict[str, Obstacle]:
    """Return, by id, the obstacles that Job Factories and stores make when a play starts."""
    solid = [spec for spec in factories if new_site(spec, job_types).is_obstacle]
    pieces: list[Factory | Store] = [*solid, *stores]
    return {piece.id: obstacle_of(piece) for piece in pieces}


def new_site(spec: Factory, job_types: Mapping[str, JobType], dropped: bool = False) -> FactorySite:
    shape = complex(*spec.position[:2]), spec.radius, spec.places, z_of(spec.position), outline_of(spec)
    return FactorySite(
        spec.id, *shape, spec=spec, kind=job_types[spec.job], amount=spec.amount, dropped=dropped
    )


def new_store(store: Store) -> StoreSite:
    centre, z = complex(*store.position[:2]), z_of(store.position)
    return StoreSite(store.id, centre, store.radius, z=z, outline=outline_of(store), team=store.team)


def outline_of(piece: Factory | Store) -> Outline | None:
    return Outline(obstacle_of(piece)) if piece.outlines else None
