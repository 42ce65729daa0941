"""From a description, such as "three idle workers" or "that tree", to the things that it means."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Bools, Ints
from ..pieces import DEFAULT_TEAM
from ..problem import Problem
from ..spelling import name_key
from ..world import World
from .grammar import Description
from .roster import Roster
from .situation import Situation
from .words import name_words, singular, words_of

POINT_AT_IT = "Point at it in the viewport, or name it"


@dataclass
class Wanted:
    """One item of a description."""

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


def items_of(description: Description) -> list[Wanted]:
    items = [Wanted()]
    for before, sense in zip((None, *description), description, strict=False):
        item = items[-1]
        if sense.kind in ("also", "but"):
            items.append(Wanted(excepted=item.excepted or sense.kind == "but"))
            continue
        item.said = f"{item.said} {sense.said}".strip()
        if sense.kind == "name":
            item.names.append(sense.value)
            item.plural = singular(sense.said) != sense.said
        elif sense.kind == "ordinal":
            item.rank = sense.value
        elif sense.kind == "group" and item.rank:
            item.group, item.rank = item.rank, None
        elif sense.kind != "number":
            item.traits.add(sense.kind)
        elif before and before.kind == "group":
            item.group = sense.value
        elif item.names or "unit" in item.traits:
            item.numbers += (sense.value,)
        else:
            item.count = sense.value
    for first, item in zip(items, items[1:], strict=False):  # noqa: RUF007
        if item.count is not None and not item.names and not item.traits:  # "workers one and two"
            if first.group is not None:
                item.group, item.count = item.count, None
            else:
                item.names, item.numbers, item.count = first.names, (item.count,), None
    return items


class References:
    def __init__(self, text: str, world: World, roster: Roster, situation: Situation) -> None:
        self._text, self._world, self._roster, self._situation = text.casefold(), world, roster, situation
        self.selection = world.units.rows(name for name in situation.selection if name in world.units.row)
        self.groups = dict(situation.groups)
        pointed = np.flatnonzero(roster.among([situation.pointed]))
        self.pointed = int(pointed[0]) if len(pointed) else None

    @property
    def team(self) -> str:
        """The speaker's."""
        if len(self.selection):
            return self._world.units.team_of(int(self.selection[0]))
        teams = self._roster.teams
        usual = [team for team in teams if name_key(team) == DEFAULT_TEAM]
        return self._situation.team or next(iter(usual + teams), DEFAULT_TEAM)

    def pointer(self, said: str) -> complex:
        if self._situation.point is not None:
            return complex(*self._situation.point[:2])
        if self.pointed is None:
            raise Problem(f'"{said}"', "the pointer is not on the scene", "Point at a place, or name one")
        return complex(self._roster.point[self.pointed])

    def units(self, description: Description, within: Ints | None = None) -> Ints:
        """Rows."""
        chosen = np.zeros(len(self._roster.ids), bool)
        for item in items_of(description):
            chosen[self._units_of(item, within)] = not item.excepted
        if not chosen.any():
            raise Problem("", "That leaves no unit")
        return np.flatnonzero(chosen)

    def thing(
        self,
        item: Wanted,
        near: complex,
        suits: Callable[[int], bool],
        pool: Bools,
        lack: str,
        any_kind: bool = True,
    ) -> int:
        """The one pointed at, or else the nearest that suits. `lack` says what is wrong if none does."""
        roster = self._roster
        loosely = self.matching(item, nicknames=True)
        if self.pointed is not None and loosely[self.pointed] and "nearest" not in item.traits:
            if pool[self.pointed] and suits(self.pointed):
                return self.pointed
            if "that" in item.traits:
                raise Problem(roster.ids[self.pointed], lack)
        if "that" in item.traits and not item.names:
            raise Problem(f'"{item.said}"', "the pointer is on no such thing", POINT_AT_IT)
        if item.pointing:
            near = self.pointer(item.said)
        for matching in (self.matching(item, nicknames=False), loosely):
            found = self._by_distance(self._whole_name(item, np.flatnonzero(matching & pool)), near)
            if item.numbers or not (any_kind or item.pointing or item.traits & {"nearest", "one"}):
                self._require_one_kind(item, found)
            if (thing := next(filter(suits, found.tolist()), None)) is not None:
                return thing
        if item.said and not loosely.any():
            raise Problem(f'"{item.said}"', "there is none in the scene, or not any more")
        raise Problem(f'"{item.said}"' if item.said else "", lack)

    def require_addressee(self, parts: dict[str, Any]) -> None:
        """With no comma before them, "attack the red archers" must never send the archers."""
        roster, who, what = self._roster, parts["who"], parts.get("what", ())
        _, comma, tail = self._text.rpartition(",")
        if comma and " ".join(words_of(tail)).removeprefix("the ").startswith(who[0].said):
            return
        names = [sense.value for sense in what if sense.kind == "name"]
        teams = {word for team in roster.teams for word in name_words(team)}
        both = [roster.called(sense.value, True) for sense in (*what, *who) if sense.kind == "name"]
        aimed = "here" in parts or "formation" in parts or (what and what[-1].kind == "here")
        if not (aimed or (set(names) - teams and not np.all(both, axis=0).any())):
            raise Problem("", "It is not clear who is to do that", "Name them first")

    def own(self) -> Bools:
        roster = self._roster
        return roster.team == (roster.teams.index(self.team) if self.team in roster.teams else -2)

    def _units_of(self, item: Wanted, within: Ints | None) -> Ints:
        roster = self._roster
        matching = self.matching(item, nicknames=False) & roster.is_unit
        on_unit = self.pointed is not None and matching[self.pointed]
        if item.only_pointing and "those" in item.traits and not on_unit and len(self.selection):
            return self.selection
        rows: Ints = np.flatnonzero(matching)
        if item.names and not (item.plural or item.traits or item.count or item.rank):
            # Units that share a rig share a type, which is named after one of them.
            named = np.array([set(item.names) <= set(name) for name in roster.names])[roster.kind[rows]]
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
            rows = rows[roster.team[rows] == roster.team[self.pointed]]
            rows = (
                rows
                if item.names
                else rows[self._world.units.type[rows] == self._world.units.type[self.pointed]]
            )
        elif item.pointing and not item.names and "all" not in item.traits:
            raise Problem(f'"{item.said}"', "the pointer is on no unit", POINT_AT_IT)
        rows = self._whole_name(item, self._of_one_team(item, rows))
        single = item.traits & {"one", "nearest", "that"} and not item.plural and "all" not in item.traits
        if item.numbers and "#" not in roster.ids[rows[0]]:
            self._require_one_kind(item, rows)
        if item.count is None and not single:
            return rows
        if item.count is not None and not 0 < item.count <= len(rows):
            raise Problem(f'"{item.said}"', f"there are {len(rows)} to choose from")
        no_pointer = self._situation.point is None and self.pointed is None and not item.pointing
        near = roster.point[rows].mean() if no_pointer else self.pointer(item.said)
        return self._by_distance(rows, near)[: item.count or 1]

    def matching(self, item: Wanted, nicknames: bool = True) -> Bools:
        roster, units = self._roster, self._world.units
        found = roster.present.copy()
        for word in item.names:
            found &= roster.called(word, nicknames)
        if item.group is not None:
            found &= roster.among(self.groups.get(item.group, ()))
        traits: dict[str, Callable[[], Bools]] = {
            "unit": lambda: roster.is_unit,
            "own": self.own,
            "enemy": lambda: (roster.team >= 0) & ~self.own(),
            "selected": lambda: np.isin(np.arange(len(found)), self.selection),
            "wounded": lambda: roster.of_units(units.health < units.full_health),
            "idle": lambda: roster.of_units(self._idle()),
        }
        for trait in item.traits & traits.keys():
            found &= traits[trait]()
        if item.numbers:
            numbered = {thing: roster.numbers(thing) or (0,) for thing in np.flatnonzero(found).tolist()}
            exact = [thing for thing, numbers in numbered.items() if numbers == item.numbers]
            begun = [thing for thing, numbers in numbered.items() if numbers[:-1] == item.numbers]
            typed = [thing for thing in exact if roster.ids[thing].casefold() in self._text]
            members = [
                n for n, numbers in numbered.items() if numbers[-1:] == item.numbers and "#" in roster.ids[n]
            ]
            found[:] = False
            found[typed or exact or begun or members] = True
        if item.rank and item.count is None:
            found &= np.cumsum(found) == item.rank
        return found

    def _idle(self) -> Bools:
        dispatch = self._world.game.dispatch
        standing_orders = dispatch.sweeps.sweeping | self._world.game.escorts.escorting
        return dispatch.watchful() & ~standing_orders & ~self._world.units.fighting

    def _whole_name(self, item: Wanted, things: Ints) -> Ints:
        """ "Bob" is Bob and not Bob_Junior, and "goblin 1" is not Goblin_Archer.001."""
        if not item.numbers and (item.plural or item.traits or item.count or not item.names):
            return things
        roster, said = self._roster, "".join(item.names)
        whole = np.array(["".join(name) == said for name in roster.names], bool)[roster.kind[things]]
        is_type = any(
            said == singular("".join(words_of(name or ""))) for name in self._world.units.type_names
        )
        alone = whole.sum() == 1 and not is_type and roster.is_unit[things[whole]].all()
        return things[whole] if alone or (item.numbers and whole.any()) else things

    def _of_one_team(self, item: Wanted, rows: Ints) -> Ints:
        if item.group is not None or "selected" in item.traits:
            return rows
        if len(own := rows[self.own()[rows]]):
            return own
        teams = [self._roster.teams[team] for team in np.unique(self._roster.team[rows])]
        if len(teams) > 1:
            raise Problem(f'"{item.said}"', f"it could be those of {' or '.join(teams)}", "Name the team")
        if not item.names and not item.numbers and "enemy" not in item.traits and not item.pointing:
            raise Problem(f'"{item.said}"', f"the team {self.team} has none")
        return rows

    def _require_one_kind(self, item: Wanted, things: Ints) -> None:
        roster = self._roster
        examples = {roster.names[roster.kind[thing]]: roster.ids[thing] for thing in things[::-1].tolist()}
        if len(examples) > 1:
            some = " or ".join(sorted(examples.values())[:4])
            raise Problem(f'"{item.said}"', f"it could be {some}", "Say its whole name, or point at it")

    def _by_distance(self, things: Ints, near: complex) -> Ints:
        return things[np.argsort(np.abs(self._roster.point[things] - near), kind="stable")]
