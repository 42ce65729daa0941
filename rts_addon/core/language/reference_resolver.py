"""Resolves noun phrases, such as "three idle workers" or "that tree", to entities of the scene."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.problem import Problem
from ..base.schema import Place
from ..base.spelling import name_key
from ..navigation.ground.places import place_on
from ..scenario.entities import DEFAULT_TEAM
from ..world import World
from .entity_index import EntityIndex
from .grammar import Description
from .situation import Situation
from .words import name_words, singular, words_of

POINT_AT_IT = "Point at it in the viewport, or name it"


@dataclass
class NounPhrase:
    """One item of a description: "the workers except Bob" has two."""

    said: str = ""
    names: list[str] = field(default_factory=list)
    numbers: tuple[int, ...] = ()  # in its id
    count: int | None = None
    group: int | None = None
    rank: int | None = None  # "the second worker", in the order of the scene
    traits: set[str] = field(default_factory=set)  # the kinds of its other words
    plural: bool = False
    excepted: bool = False

    @property
    def pointing(self) -> bool:
        return bool(self.traits & {"here", "that", "those"})

    @property
    def only_pointing(self) -> bool:
        return self.pointing and not self.names and self.traits <= {"here", "that", "those"}


def noun_phrases(description: Description) -> list[NounPhrase]:
    """Split a description at "and" and "except", and sort each item's tokens into fields."""
    items = [NounPhrase()]
    for before, token in zip((None, *description), description, strict=False):
        item = items[-1]
        if token.kind in ("also", "but"):
            items.append(NounPhrase(excepted=item.excepted or token.kind == "but"))
            continue
        item.said = f"{item.said} {token.said}".strip()
        if token.kind == "name":
            item.names.append(token.value)
            item.plural = singular(token.said) != token.said
        elif token.kind == "ordinal":
            item.rank = token.value
        elif token.kind == "group" and item.rank:
            item.group, item.rank = item.rank, None
        elif token.kind != "number":
            item.traits.add(token.kind)
        elif before and before.kind == "group":
            item.group = token.value
        elif item.names or "unit" in item.traits:
            item.numbers += (token.value,)
        else:
            item.count = token.value
    for first, item in zip(items, items[1:], strict=False):  # noqa: RUF007
        if item.count is not None and not item.names and not item.traits:  # "workers one and two"
            if first.group is not None:
                item.group, item.count = item.count, None
            else:
                item.names, item.numbers, item.count = first.names, (item.count,), None
    return items


class ReferenceResolver:
    """Finds the entities that noun phrases mean, given the selection, the groups and the pointer."""

    def __init__(self, text: str, world: World, entities: EntityIndex, situation: Situation) -> None:
        self._text, self._world, self._entities, self._situation = text.casefold(), world, entities, situation
        self.selection = world.units.rows(name for name in situation.selection if name in world.units.row)
        self.groups = dict(situation.groups)
        pointed = np.flatnonzero(entities.among([situation.pointed]))
        self.pointed = int(pointed[0]) if len(pointed) else None

    @property
    def team(self) -> str:
        """The speaker's team."""
        if len(self.selection):
            return self._world.units.team_of(int(self.selection[0]))
        teams = self._entities.teams
        usual = [team for team in teams if name_key(team) == DEFAULT_TEAM]
        return self._situation.team or next(iter(usual + teams), DEFAULT_TEAM)

    def pointer_place(self, said: str) -> Place:
        """As `pointer`, with the floor where that matters."""
        if (place := self._situation.point) is not None:
            return place
        point = self.pointer(said)
        return place_on(self._world.ground.surface, point, self._entities.z.item(self.pointed or 0))

    def pointer(self, said: str) -> complex:
        """The ground point under the pointer. `said` is quoted in the Problem if there is none."""
        if self._situation.point is not None:
            return complex(*self._situation.point[:2])
        if self.pointed is None:
            raise Problem(f'"{said}"', "the pointer is not on the scene", "Point at a place, or name one")
        return complex(self._entities.point[self.pointed])

    def units(self, description: Description, within: Ints | None = None) -> Ints:
        """The rows of the units that a description means."""
        chosen = np.zeros(len(self._entities.ids), bool)
        for item in noun_phrases(description):
            chosen[self._units_of(item, within)] = not item.excepted
        if not chosen.any():
            raise Problem("", "That leaves no unit")
        return np.flatnonzero(chosen)

    def entity(
        self,
        item: NounPhrase,
        near: complex,
        is_suitable: Callable[[int], bool],
        candidates: Bools,
        fault_if_none: str,
        any_kind: bool = True,
    ) -> int:
        """The suitable candidate that is pointed at, or else the nearest one that the phrase matches."""
        entities = self._entities
        loosely = self.matching(item, nicknames=True)
        if self.pointed is not None and loosely[self.pointed] and "nearest" not in item.traits:
            if candidates[self.pointed] and is_suitable(self.pointed):
                return self.pointed
            if "that" in item.traits:
                raise Problem(entities.ids[self.pointed], fault_if_none)
        if "that" in item.traits and not item.names:
            raise Problem(f'"{item.said}"', "the pointer is on no such thing", POINT_AT_IT)
        if item.pointing:
            near = self.pointer(item.said)
        for matching in (self.matching(item, nicknames=False), loosely):
            found = self._by_distance(self._whole_name(item, np.flatnonzero(matching & candidates)), near)
            if item.numbers or not (any_kind or item.pointing or item.traits & {"nearest", "one"}):
                self._require_one_kind(item, found)
            if (entity := next(filter(is_suitable, found.tolist()), None)) is not None:
                return entity
        if item.said and not loosely.any():
            raise Problem(f'"{item.said}"', "there is none in the scene, or not any more")
        raise Problem(f'"{item.said}"' if item.said else "", fault_if_none)

    def require_addressee(self, parts: dict[str, Any]) -> None:
        """Refuse trailing units that may be part of the target.

        With no comma before them, "attack the red archers" must never send the archers.
        """
        entities, who, what = self._entities, parts["who"], parts.get("what", ())
        _, comma, tail = self._text.rpartition(",")
        if comma and " ".join(words_of(tail)).removeprefix("the ").startswith(who[0].said):
            return
        names = [token.value for token in what if token.kind == "name"]
        teams = {word for team in entities.teams for word in name_words(team)}
        both = [entities.called(token.value, True) for token in (*what, *who) if token.kind == "name"]
        aimed = "here" in parts or "formation" in parts or (what and what[-1].kind == "here")
        if not (aimed or (set(names) - teams and not np.all(both, axis=0).any())):
            raise Problem("", "It is not clear who is to do that", "Name them first")

    def own(self) -> Bools:
        """Mask of the entities of the speaker's team."""
        entities = self._entities
        return entities.team == (entities.teams.index(self.team) if self.team in entities.teams else -2)

    def _units_of(self, item: NounPhrase, within: Ints | None) -> Ints:
        entities = self._entities
        matching = self.matching(item, nicknames=False) & entities.is_unit & ~entities.is_building
        on_unit = self.pointed is not None and matching[self.pointed]
        if item.only_pointing and "those" in item.traits and not on_unit and len(self.selection):
            return self.selection
        rows: Ints = np.flatnonzero(matching)
        if item.names and not (item.plural or item.traits or item.count or item.rank):
            # Units that share a rig share a type, which is named after one of them.
            named = np.array([set(item.names) <= set(name) for name in entities.names])[entities.kind[rows]]
            rows = rows[named] if named.any() else rows
        rows = rows if within is None else np.intersect1d(rows, within)
        if not len(rows):
            fault = "it is empty" if item.group is not None else "there is no such unit, or not any more"
            raise Problem(f'"{item.said}"', fault)
        if item.excepted:
            return rows
        if item.pointing and self.pointed is not None and self.pointed in rows:
            if item.count is None and not item.plural and not item.traits & {"all", "those"}:
                return np.array([self.pointed])
            rows = rows[entities.team[rows] == entities.team[self.pointed]]
            rows = (
                rows
                if item.names
                else rows[self._world.units.type[rows] == self._world.units.type[self.pointed]]
            )
        elif item.pointing and not item.names and "all" not in item.traits:
            raise Problem(f'"{item.said}"', "the pointer is on no unit", POINT_AT_IT)
        rows = self._whole_name(item, self._of_one_team(item, rows))
        single = item.traits & {"one", "nearest", "that"} and not item.plural and "all" not in item.traits
        if item.numbers and "#" not in entities.ids[rows[0]]:
            self._require_one_kind(item, rows)
        if item.count is None and not single:
            return rows
        if item.count is not None and not 0 < item.count <= len(rows):
            raise Problem(f'"{item.said}"', f"there are {len(rows)} to choose from")
        no_pointer = self._situation.point is None and self.pointed is None and not item.pointing
        near = entities.point[rows].mean() if no_pointer else self.pointer(item.said)
        return self._by_distance(rows, near)[: item.count or 1]

    def matching(self, item: NounPhrase, nicknames: bool = True) -> Bools:
        """Mask of the entities that fit all the words of a phrase."""
        entities, units = self._entities, self._world.units
        found = entities.present.copy()
        for word in item.names:
            found &= entities.called(word, nicknames)
        if item.group is not None:
            found &= entities.among(self.groups.get(item.group, ()))
        traits: dict[str, Callable[[], Bools]] = {
            "unit": lambda: entities.is_unit & ~entities.is_building,
            "own": self.own,
            "enemy": lambda: entities.related("enemy", [self.team]),
            "selected": lambda: np.isin(np.arange(len(found)), self.selection),
            "wounded": lambda: entities.of_units(units.health < units.full_health),
            "idle": lambda: entities.of_units(self._idle()),
        }
        for trait in item.traits & traits.keys():
            found &= traits[trait]()
        if item.numbers:
            numbered = {entity: entities.numbers(entity) or (0,) for entity in np.flatnonzero(found).tolist()}
            exact = [entity for entity, numbers in numbered.items() if numbers == item.numbers]
            begun = [entity for entity, numbers in numbered.items() if numbers[:-1] == item.numbers]
            typed = [entity for entity in exact if entities.ids[entity].casefold() in self._text]
            members = [
                n
                for n, numbers in numbered.items()
                if numbers[-1:] == item.numbers and "#" in entities.ids[n]
            ]
            found[:] = False
            found[typed or exact or begun or members] = True
        if item.rank and item.count is None:
            found &= np.cumsum(found) == item.rank
        return found

    def _idle(self) -> Bools:
        return self._world.idle_units()

    def _whole_name(self, item: NounPhrase, indices: Ints) -> Ints:
        """Prefer a whole name: "Bob" is not Bob_Junior, and "goblin 1" is not Goblin_Archer.001."""
        if not item.numbers and (item.plural or item.traits or item.count or not item.names):
            return indices
        entities, said = self._entities, "".join(item.names)
        whole = np.array(["".join(name) == said for name in entities.names], bool)[entities.kind[indices]]
        is_type = any(
            said == singular("".join(words_of(name or ""))) for name in self._world.units.type_names
        )
        alone = whole.sum() == 1 and not is_type and entities.is_unit[indices[whole]].all()
        return indices[whole] if alone or (item.numbers and whole.any()) else indices

    def _of_one_team(self, item: NounPhrase, rows: Ints) -> Ints:
        """Narrow units of several teams to the speaker's, or refuse if that leaves a choice."""
        if item.group is not None or "selected" in item.traits:
            return rows
        if len(own := rows[self.own()[rows]]):
            return own
        teams = [self._entities.teams[team] for team in np.unique(self._entities.team[rows])]
        if len(teams) > 1:
            raise Problem(f'"{item.said}"', f"it could be those of {' or '.join(teams)}", "Name the team")
        if not item.names and not item.numbers and "enemy" not in item.traits and not item.pointing:
            raise Problem(f'"{item.said}"', f"the team {self.team} has none")
        return rows

    def _require_one_kind(self, item: NounPhrase, indices: Ints) -> None:
        entities = self._entities
        examples = {
            entities.names[entities.kind[entity]]: entities.ids[entity] for entity in indices[::-1].tolist()
        }
        if len(examples) > 1:
            some = " or ".join(sorted(examples.values())[:4])
            raise Problem(f'"{item.said}"', f"it could be {some}", "Say its whole name, or point at it")

    def _by_distance(self, indices: Ints, near: complex) -> Ints:
        return indices[np.argsort(np.abs(self._entities.point[indices] - near), kind="stable")]
