"""Indexes everything in a scene that a sentence can name, by the words of its name."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from ..base.arrays import Bools
from ..base.schema import Place, z_of
from ..base.teams import Relation
from ..world import World
from .phrases import NICKNAMES
from .words import name_words

_DIGITS = re.compile(r"\d{1,9}")


class EntityIndex:
    """The entities of a scene as arrays: the rows of the unit table, then Job Factories, stores and scenery.

    Entities that share a name stem and a type are one kind, so an army costs one entry in the vocabulary.
    """

    def __init__(self, world: World, scenery: Mapping[str, Place]) -> None:
        units, buildings = (
            world.units,
            {world.units.row[name]: each for name, each in world.buildings.items()},
        )
        stores = [site for site in world.sites.stores.values() if site.id not in units.row]
        factories = [site for site in world.sites.factories.values() if site.present and site.team is None]
        spots = [*factories, *stores]
        self.ids = [*units.ids, *(spot.id for spot in spots)]
        taken = set(self.ids) if scenery else set()
        places = {name: complex(*point[:2]) for name, point in scenery.items() if name not in taken}
        self.ids += places
        self.index = dict(zip(self.ids, range(len(self.ids)), strict=True))

        # Each array has an element for each entity.
        sort = np.repeat(range(4), [len(units), len(factories), len(stores), len(places)])
        self.is_unit, self.is_factory, self.is_store = sort == 0, sort == 1, sort == 2
        self.point = np.concatenate([units.point, [spot.centre for spot in spots], list(places.values())])
        self.z = np.concatenate(  # NaN where no floor is named
            [units.z, [spot.z for spot in spots], [z_of(scenery[name]) for name in places]]
        )
        self.radius = np.concatenate([units.radius, [spot.radius for spot in spots], np.zeros(len(places))])
        self.present = self.of_units(units.alive) | ~self.is_unit
        self.teams = list(dict.fromkeys([*units.teams, *(store.team for store in stores)]))
        self.team = np.full(len(sort), -1)  # index into `teams`
        self.team[self.is_unit] = np.where(units.serial < 0, -1, units.team)
        self.team[self.is_store] = [self.teams.index(store.team) for store in stores]
        self.is_building = self.of_units(units.building)  # `is_unit` holds for these too
        self.is_store[[row for row, each in buildings.items() if each.id in world.sites.stores]] = True
        rows = [(units.type_names[kind] or "", "") for kind in units.type.tolist()]
        for row, each in buildings.items():
            rows[row] = each.type or "", "store" if self.is_store[row] else units.offers(row)[0]

        # For each entity: its type or resource, and the job by which its nicknames are looked up.
        roles = chain(
            rows,
            ((site.resource, site.spec.job) for site in factories),
            [("", "store")] * len(stores),
            [("", "")] * len(places),
        )
        kinds: dict[tuple[str, tuple[str, str]], int] = {}
        keys = zip((name.rstrip("0123456789") for name in self.ids), roles, strict=True)
        self.kind = np.array([kinds.setdefault(key, len(kinds)) for key in keys], int)
        self.names = [name_words(stem) for stem, _ in kinds]  # [kinds]
        self._called: dict[str, list[int]] = {}
        self._nicknamed: dict[str, list[int]] = {}
        for (stem, (title, job)), kind in kinds.items():
            for word in {*_spellings(stem), *_spellings(title)}:
                self._called.setdefault(word, []).append(kind)
            if job:
                for nickname in (*NICKNAMES.get(job, [job]), *NICKNAMES.get(title, ())):
                    for word in name_words(nickname):
                        self._nicknamed.setdefault(word, []).append(kind)
        self._caravans, self._relations = self.of_units(units.caravan), units.relations

    def related(self, relation: Relation, teams: Iterable[str]) -> Bools:
        """Mask of the entities whose team stands so to any of these teams."""
        teams = set(teams)
        holds = [any(self._relations.between(own, team) == relation for team in teams) for own in self.teams]
        return np.array([*holds, False])[self.team]

    def vocabulary(self) -> set[str]:
        teams = (word for team in self.teams for word in _spellings(team))
        return {*self._called, *self._nicknamed, *teams, *["caravan"] * bool(self._caravans.any())}

    def called(self, word: str, nicknames: bool) -> Bools:
        """Mask of the entities that this word names, by their name, type or team."""
        kinds = np.zeros(len(self.names), bool)
        kinds[self._called.get(word, []) + (self._nicknamed.get(word, []) if nicknames else [])] = True
        teams = np.array([*(word in _spellings(team) for team in self.teams), False])
        return kinds[self.kind] | teams[self.team] | (self._caravans & (word == "caravan"))

    def numbers(self, entity: int) -> tuple[int, ...]:
        """The numbers in an entity's id."""
        return tuple(map(int, _DIGITS.findall(self.ids[entity])))

    def among(self, ids: Iterable[str | None]) -> Bools:
        """Mask of the entities that have these ids and are still present."""
        marked = np.zeros(len(self.ids), bool)
        marked[[self.index[name] for name in ids if name in self.index]] = True
        return marked & self.present

    def of_units(self, flags: Bools) -> Bools:
        """Pad a mask of units to a mask of all entities."""
        return np.concatenate([flags, np.zeros(len(self.ids) - len(flags), bool)])


def _spellings(name: str) -> tuple[str, ...]:
    """The words of a name, and those words run together."""
    words = name_words(name)
    return (*words, "".join(words)) if len(words) > 1 else words
