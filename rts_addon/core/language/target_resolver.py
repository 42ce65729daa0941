"""Chooses the target of an order: a place, an enemy, a Job Factory, or the unit that an ability is for."""

from contextlib import suppress

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.geometry2d import to_pairs
from ..base.known_names import label_of
from ..base.problem import Problem
from ..base.schema import Place
from ..base.teams import Relation
from ..navigation.ground.places import place_on
from ..scenario.rules import job_types
from ..world import World
from .entity_index import EntityIndex
from .reference_resolver import NounPhrase, ReferenceResolver


class TargetResolver:
    """Resolves targets for the units in `rows`, which will stand at `start` when the order begins."""

    def __init__(
        self, world: World, entities: EntityIndex, references: ReferenceResolver, rows: Ints, start: complex
    ) -> None:
        self._world, self._entities, self._references = world, entities, references
        self._rows, self._start = rows, start
        self._others = ~np.isin(np.arange(len(entities.ids)), rows)

    def place(self, item: NounPhrase, beside: bool = True) -> tuple[Place, str]:
        """Return the point to go to, and its name. With `beside`, the point is just outside an entity."""
        entities, references = self._entities, self._references
        if item.only_pointing and ("here" in item.traits or references.pointed is None):
            if item.said in ("it", "him", "her"):
                raise Problem(f'"{item.said}"', "the pointer is on nothing", "Point at it, or name it")
            place = references.pointer_place(item.said)
            return place, f"({place[0]:.1f}, {place[1]:.1f})"
        candidates = (
            self._others.copy()
            if (references.matching(item) & self._others).any()
            else entities.present.copy()
        )
        if (references.matching(item) & entities.is_store & references.own()).any() and not item.pointing:
            candidates &= ~entities.is_store | references.own()
        any_kind = (
            not item.names or not (references.matching(item) & ~entities.is_unit & ~entities.is_factory).any()
        )
        entity = references.entity(item, self._start, _always, candidates, "it cannot be gone to", any_kind)
        point, z = complex(entities.point[entity]), entities.z.item(entity)
        if beside and entities.radius[entity] and abs(self._start - point):
            point = self._beside(point, z, entities.radius[entity] + 1.5 * entities.radius[self._rows].max())
        return place_on(self._world.ground.surface, point, z), entities.ids[entity]

    def _beside(self, centre: complex, z: float, room: float) -> complex:
        """Return the point this far from an entity that is nearest to the units, and still on its floor."""
        way = (self._start - centre) * min(room / abs(self._start - centre), 1)
        points = centre + way * np.exp(1j * np.pi / 4 * np.array([0, 1, -1, 2, -2, 3, -3, 4]))
        ground, radius = self._world.ground, self._entities.radius[self._rows].max()
        if not ground.has_floors or np.isnan(z):
            return complex(points[0])
        is_level = np.abs(self._world.height_at(to_pairs(points), z) - z) <= room
        return complex(points[(is_level & ground.fits(to_pairs(points), radius, z)).argmax()])

    def _related(self, relation: Relation) -> Bools:
        units = self._world.units
        return self._entities.related(
            relation, (units.teams[team] for team in np.unique(units.team[self._rows]))
        )

    def enemy(self, item: NounPhrase) -> int:
        entities, units = self._entities, self._world.units
        if not (units.damage[self._rows] > 0).any():
            raise Problem("", "None of these units can attack")
        candidates = entities.is_unit & ~self._related("friend")
        if not (item.names or item.pointing):  # a neutral has to be singled out
            candidates &= self._related("enemy")
        fault_if_none = "that is no enemy of theirs" if item.said else "There is no enemy"
        return self._references.entity(item, self._start, _always, candidates, fault_if_none)

    def job(self, item: NounPhrase, jobs: tuple[str, ...] | None) -> tuple[int, str]:
        """Return the target and the job there. A named target may offer a similar job: "harvest the tree"."""
        if jobs and "gather" not in jobs and not item.pointing:  # "gather" is a word for any of them
            with suppress(Problem):
                return self._job(item, jobs, alike=False)
        return self._job(item, jobs, alike=bool(item.names or item.pointing))

    def _job(self, item: NounPhrase, jobs: tuple[str, ...] | None, alike: bool) -> tuple[int, str]:
        world, entities = self._world, self._entities
        kinds = world.rules.job_types
        wanted = set(jobs or (name for name, kind in kinds.items() if kind.result not in job_types.ESCORTS))
        for family in (job_types.YIELDS, job_types.ESCORTS):
            if alike and any(kinds[name].result in family for name in wanted):
                wanted |= {name for name, kind in kinds.items() if kind.result in family}
        # Whether a job is taken depends on the type, so a few units can answer for an army.
        sorts = world.units.type[self._rows] * len(entities.teams) + world.units.team[self._rows]
        few = [row for sort in np.unique(sorts) for row in self._rows[sorts == sort][:2].tolist()]
        sample = tuple(entities.ids[row] for row in few)

        def job_at(entity: int) -> str | None:
            name = entities.ids[entity]
            offered = (
                world.units.offers(entity)
                if entities.is_unit[entity]
                else [world.sites.factories[name].spec.job]
            )
            if wanted.isdisjoint(offered):
                return None
            return next((job for job in world.jobs_at(name, sample) if job in wanted), None)

        candidates = entities.is_factory | (entities.is_unit & self._related("friend"))
        if item.only_pointing and wanted <= {
            name for name in kinds if kinds[name].result in job_types.ESCORTS
        }:
            item = NounPhrase(item.said, traits={"that"})  # "guard here" is not about the nearest Caravan
        label = " or ".join(label_of(name, kinds[name]) for name in jobs) + " " if jobs else ""
        fault_if_none = f"{'there' if item.said else 'There'} is no {label}job that these units can take"
        entity = self._references.entity(
            item, self._start, lambda entity: bool(job_at(entity)), candidates, fault_if_none
        )
        return entity, job_at(entity) or ""

    def unit(self, item: NounPhrase, ability: str) -> int:
        """Return the unit to use an ability on. Healing prefers the wounded."""
        entities, units, spec = self._entities, self._world.units, self._world.rules.abilities[ability]
        if not item.said and self._references.pointed is None:
            raise Problem(label_of(ability, spec), "it is used on a unit", "Point at one, or name it")
        item = item if item.said else NounPhrase("that", traits={"that"})
        friends = self._related("friend")
        candidates = (
            entities.is_unit
            & ~entities.is_building
            & {"friend": friends, "enemy": ~friends}.get(spec.target, True)
        )
        hurt = candidates & entities.of_units(units.health < units.full_health)
        heals = any(effect.kind == "heal" for effect in spec.effects)
        matching, pointed = self._references.matching(item), self._references.pointed
        if heals and (hurt & matching).any() and not (pointed is not None and matching[pointed]):
            candidates = hurt
        fault_if_none = (
            f"{label_of(ability, spec)} is for {'an' if spec.target == 'enemy' else 'a'} {spec.target}"
        )
        return self._references.entity(item, self._start, _always, candidates, fault_if_none)


def _always(_thing: int) -> bool:
    return True
