"""What an order is aimed at: a place, an enemy, a job's target or an ability's."""

from contextlib import suppress

import numpy as np

from ..arrays import Ints
from ..jobs import types
from ..problem import Problem
from ..schema import label_of
from ..world import World
from .references import References, Wanted
from .roster import Roster


class Aims:
    """For some units, who will by then stand at `start`."""

    def __init__(
        self, world: World, roster: Roster, references: References, rows: Ints, start: complex
    ) -> None:
        self._world, self._roster, self._references = world, roster, references
        self._rows, self._start = rows, start
        self._others = ~np.isin(np.arange(len(roster.ids)), rows)

    def place(self, item: Wanted, beside: bool = True) -> tuple[complex, str]:
        """The point, and what to call it."""
        roster, references = self._roster, self._references
        if item.only_pointing and ("here" in item.traits or references.pointed is None):
            if item.said in ("it", "him", "her"):
                raise Problem(f'"{item.said}"', "the pointer is on nothing", "Point at it, or name it")
            point = references.pointer(item.said)
            return point, f"({point.real:.1f}, {point.imag:.1f})"
        pool = (
            self._others.copy() if (references.matching(item) & self._others).any() else roster.present.copy()
        )
        if (references.matching(item) & roster.is_store & references.own()).any() and not item.pointing:
            pool &= ~roster.is_store | references.own()
        any_kind = (
            not item.names or not (references.matching(item) & ~roster.is_unit & ~roster.is_factory).any()
        )
        thing = references.thing(item, self._start, _any, pool, "it cannot be gone to", any_kind)
        point = complex(roster.point[thing])
        if beside and roster.radius[thing] and (gap := abs(self._start - point)):
            room = roster.radius[thing] + 1.5 * roster.radius[self._rows].max()
            point += (self._start - point) * min(float(room) / gap, 1)
        return point, roster.ids[thing]

    def enemy(self, item: Wanted) -> int:
        roster, units = self._roster, self._world.units
        if not (units.damage[self._rows] > 0).any():
            raise Problem("", "None of these units can attack")
        pool = roster.is_unit & ~np.isin(roster.team, units.team[self._rows])
        lack = "that is no enemy of theirs" if item.said else "There is no enemy"
        return self._references.thing(item, self._start, _any, pool, lack)

    def job(self, item: Wanted, jobs: tuple[str, ...] | None) -> tuple[int, str]:
        """The target, and the job there. If it is named, a like job will do: "harvest the tree"."""
        if jobs and "gather" not in jobs and not item.pointing:  # "gather" is a word for any of them
            with suppress(Problem):
                return self._job(item, jobs, alike=False)
        return self._job(item, jobs, alike=bool(item.names or item.pointing))

    def _job(self, item: Wanted, jobs: tuple[str, ...] | None, alike: bool) -> tuple[int, str]:
        world, roster = self._world, self._roster
        kinds = world.rules.job_types
        wanted = set(jobs or (name for name, kind in kinds.items() if kind.result not in types.ESCORTS))
        for family in (types.YIELDS, types.ESCORTS):
            if alike and any(kinds[name].result in family for name in wanted):
                wanted |= {name for name, kind in kinds.items() if kind.result in family}
        # Whether a job is taken depends on the type, so a few units can answer for an army.
        sorts = world.units.type[self._rows] * len(roster.teams) + world.units.team[self._rows]
        few = [row for sort in np.unique(sorts) for row in self._rows[sorts == sort][:2].tolist()]
        sample = tuple(roster.ids[row] for row in few)

        def job_at(thing: int) -> str | None:
            name = roster.ids[thing]
            offered = (
                world.units.offers(thing) if roster.is_unit[thing] else [world.sites.factories[name].spec.job]
            )
            if wanted.isdisjoint(offered):
                return None
            return next((job for job in world.jobs_at(name, sample) if job in wanted), None)

        pool = roster.is_factory | (roster.is_unit & np.isin(roster.team, world.units.team[self._rows]))
        if item.only_pointing and wanted <= {name for name in kinds if kinds[name].result in types.ESCORTS}:
            item = Wanted(item.said, traits={"that"})  # "guard here" is not about the nearest Caravan
        label = " or ".join(label_of(name, kinds[name]) for name in jobs) + " " if jobs else ""
        lack = f"{'there' if item.said else 'There'} is no {label}job that these units can take"
        thing = self._references.thing(item, self._start, lambda thing: bool(job_at(thing)), pool, lack)
        return thing, job_at(thing) or ""

    def unit(self, item: Wanted, ability: str) -> int:
        roster, units, spec = self._roster, self._world.units, self._world.rules.abilities[ability]
        if not item.said and self._references.pointed is None:
            raise Problem(label_of(ability, spec), "it is used on a unit", "Point at one, or name it")
        item = item if item.said else Wanted("that", traits={"that"})
        friends = np.isin(roster.team, units.team[self._rows])
        pool = roster.is_unit & {"friend": friends, "enemy": ~friends}.get(spec.target, True)
        hurt = pool & roster.of_units(units.health < units.full_health)
        heals = any(effect.kind == "heal" for effect in spec.effects)
        matching, pointed = self._references.matching(item), self._references.pointed
        if heals and (hurt & matching).any() and not (pointed is not None and matching[pointed]):
            pool = hurt
        lack = f"{label_of(ability, spec)} is for {'an' if spec.target == 'enemy' else 'a'} {spec.target}"
        return self._references.thing(item, self._start, _any, pool, lack)


def _any(_thing: int) -> bool:
    return True
