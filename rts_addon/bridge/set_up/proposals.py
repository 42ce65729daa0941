"""The guesses as a short list for the user, and accepting it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ..hierarchy import base_name, owner_of, role_of
from ..survey import Survey
from ..tagging import TEAM_ROLES, Tag, complete, give, is_editable
from .guessing import LIVING_KINDS, Guess, guess
from .names import team_in
from .things import Thing, ThingFinder

LOOKS_LISTED = 10  # the rarer kinds of nameless thing share a row
# In the order of the list.
_TAGS = {
    "unit": Tag("UNIT"),
    "elder": Tag("FACTORY", "FOLLOW"),
    "caravan": Tag("CARAVAN"),
    "ground": Tag("LANDSCAPE"),
    "store": Tag("STORE"),
    "tree": Tag("FACTORY", "CHOP_WOOD"),
    "food": Tag("FACTORY", "HARVEST"),
    "mineral": Tag("FACTORY", "MINE"),
    "fish": Tag("FACTORY", "FISH"),
    "site": Tag("FACTORY", "BUILD"),
    "loose wood": Tag("FACTORY", "GATHER", resource="WOOD"),
    "loose food": Tag("FACTORY", "GATHER", resource="FOOD"),
    "loose minerals": Tag("FACTORY", "GATHER", resource="MINERALS"),
    "house": Tag("OBSTACLE"),
    "obstacle": Tag("OBSTACLE"),
    "water": Tag("OBSTACLE"),
    "grass": Tag("NONE"),
}


@dataclass(frozen=True)
class Proposal:
    objects: list[Any]
    label: str
    count: int  # with the instances of those that are scattered
    reason: str
    tag: Tag


def propose(scene: Any, view_layer: Any) -> list[Proposal]:
    """Changes nothing."""
    guesses = guess(ThingFinder(Survey.now(scene, view_layer)).things())
    alike: dict[tuple[Guess, str], list[Thing]] = defaultdict(list)
    for thing in sorted(filter(_is_open, guesses), key=lambda thing: thing.obj.name_full):
        found = guesses[thing]
        has_team = found.kind in LIVING_KINDS or _TAGS[found.kind].role in TEAM_ROLES
        alike[found, team_in(thing.own_names() + thing.names_above()) if has_team else ""].append(thing)
    order = list(_TAGS)
    return [
        _proposal(row, found, team)
        for (found, team), things in sorted(alike.items(), key=lambda item: order.index(item[0][0].kind))
        for row in ([things] if found.by_name else _by_look(things))
    ]


def accept(scene: Any, view_layer: Any, proposals: list[tuple[list[Any], Tag]]) -> None:
    for objects, tag in proposals:
        give(scene, objects, tag)
    complete(scene, view_layer, [obj for objects, _ in proposals for obj in objects])


def _is_open(thing: Thing) -> bool:
    """What the user has decided stays: a role, a click layer, or being left out of a tagged collection."""
    obj = thing.obj
    is_decided = obj.is_property_set("rts") and (obj.rts.click_layer != "ROLE" or obj.rts.from_collection)
    return is_editable(obj) and not is_decided and role_of(owner_of(obj) or obj) in ("NONE", "LANDSCAPE")


def _by_look(things: list[Thing]) -> list[list[Thing]]:
    """Where no name tells them apart, the user may want to."""
    looks = defaultdict(list)
    for thing in things:
        looks[thing.look].append(thing)
    rows = sorted(looks.values(), key=len, reverse=True)
    return rows[:LOOKS_LISTED] + [list(chain(*rows[LOOKS_LISTED:]))] * (len(rows) > LOOKS_LISTED)


def _proposal(things: list[Thing], found: Guess, team: str) -> Proposal:
    names = Counter(base_name(thing.obj.name) for thing in things)
    label = things[0].obj.name if len(things) == 1 else ", ".join(name for name, _ in names.most_common(4))
    return Proposal(
        [thing.obj for thing in things],
        label + ", ..." * (len(names) > 4),
        sum(thing.scattered or 1 for thing in things),
        found.reason + ", scattered" * any(thing.scattered for thing in things),
        replace(_TAGS[found.kind], team=team),
    )
