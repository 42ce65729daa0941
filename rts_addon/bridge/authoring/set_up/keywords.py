"""Keyword matching on object names, which suggests a model's kind and team.

Only whole words count, so that a street is not a tree.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ....core.base.teams import TEAM_COLOURS
from ....core.scenario.entities import DEFAULT_TEAM
from ..tagging import ENEMY_TEAM

# The keywords of each kind. Those after the bar are weak: they may just as well say what something else is
# made of or where it stands, as in `Wall_Wood`.
_WORDS = {
    "ground": "landscape terrain ground floor heightmap heightfield bridge drawbridge footbridge ramp stair"
    " staircase stairway stairwell walkway catwalk boardwalk gangway rampart balcony terrace platform pier"
    " jetty pavement sidewalk plaza courtyard causeway viaduct overpass"
    " | land island hill tile hex map meadow road path street trail step deck dock mud",
    "grass": "tuft flower weed fern clover reed pebble groundcover undergrowth mushroom daisy"
    " | grass plant foliage leaf moss",
    "tree": "tree pine oak birch spruce fir conifer willow maple beech cedar poplar aspen elm palm"
    " | forest woods woodland grove trunk",
    "food": "bush berry shrub crop wheat grain corn cabbage pumpkin | farm field orchard food",
    "mineral": "mine mineral ore crystal quarry vein gem deposit | gold iron copper silver coal",
    "fish": "fishing shoal | fish",
    "loose wood": "log lumber firewood woodpile | plank timber wood",
    "loose food": "sack loaf meat | apple bread",
    "loose minerals": "ingot nugget |",
    "site": "scaffold scaffolding construction |",
    "store": "store storage storehouse warehouse depot stockpile granary silo sawmill lumbermill townhall"
    " towncenter towncentre commandcenter headquarters hq dropoff | camp base mill castle keep",
    "building": "barracks stable archery garrison watchtower guardtower bunker |",
    "house": "house home hut cottage cabin barn tent shed | building",
    "water": "lake pond river sea ocean moat | water stream canal",
    "obstacle": "obstacle blocker lava rock boulder cliff mountain wall fence palisade barricade barrier gate"
    " tower ruin pillar column statue monument crate barrel well fountain hedge stump lamp lantern post sign"
    " banner flag cart wagon church temple tavern blacksmith market windmill watermill"
    " rail railing campfire portcullis door torch brazier candelabra table chair stool bench throne"
    " | stone",
    "caravan": "caravan |",
    "elder": "elder |",
    "unit": "unit character worker villager peasant miner farmer woodcutter lumberjack builder soldier knight"
    " warrior archer mage wizard healer barbarian rogue ranger spearman swordsman scout hero orc goblin troll"
    " ogre golem zombie monster creature raider bandit drone | enemy player npc guard tank giant",
    "backdrop": "sky skybox skydome cloud fog backdrop background sun moon decal horizon |",
    "helper": "ucx ubx usp ucp wgt collider collision trigger navmesh gizmo helper cutter metarig |",
}
_KINDS = {
    word: (kind, bool(is_weak))
    for kind, halves in _WORDS.items()
    for is_weak, half in enumerate(halves.split("|"))
    for word in half.split()
}
# The obstacles that may have a way up or in.
STRUCTURES = frozenset(
    "wall gate tower ruin church temple tavern market cliff mountain monument stone".split()  # noqa: SIM905
)
_COLOURS = tuple(TEAM_COLOURS)  # "Team 1" is the first
_SIDES = dict.fromkeys(("enemy", "hostile", "foe", "raider", "bandit"), ENEMY_TEAM)
_SIDES |= dict.fromkeys(("ally", "allied", "friendly"), DEFAULT_TEAM)
_FELLED = {"cut", "felled", "chopped"}
_STONES = ("rock", "boulder", "stone")
_LOOSE = {"chunk", "pile", "pickup", "loose"}
_LOOSE_KINDS = {"tree": "loose wood", "food": "loose food", "mineral": "loose minerals"}
_KNOWN = {*_KINDS, *_COLOURS, *_SIDES, *_FELLED, *_LOOSE}
_COMPOUND_PREFIXES = {*_KNOWN, "big", "small", "large", "tall", "dead", "old", "watch", "light", "wooden"}
_PLURALS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("men", "man"))


@dataclass(frozen=True)
class Meaning:
    """A keyword in a name, and the kind that it suggests. A weak one may be just a material or a place."""

    kind: str
    word: str
    is_weak: bool


@lru_cache(maxsize=4096)
def _keywords_in_word(word: str) -> tuple[str, ...]:
    """The keywords in one word, allowing plurals and compounds: `pinetrees` is `pine` and `tree`."""
    for ending, singular in _PLURALS:
        if word.endswith(ending) and (stem := word.removesuffix(ending) + singular) in _KNOWN:
            return (stem,)
    for cut in range(3, len(word) - 2):
        if word[:cut] in _COMPOUND_PREFIXES and (rest := _keywords_in_word(word[cut:])):
            return (word[:cut], *rest)
    return ()


def _keywords_in_name(name: str) -> list[str]:
    """The keywords in a name, which is split at separators and at changes of case."""
    pieces = [piece.lower() for piece in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    words: list[str] = []
    for before, piece in pairwise(["", *pieces]):
        joined = _keywords_in_word(before + piece) if before else ()
        words += joined if len(joined) == 1 and len(piece) > 2 else _keywords_in_word(piece)  # `Town Hall`
    return words


def meanings(name: str) -> list[Meaning]:
    """What a name may mean, likeliest first. As in English the last word counts: a `TreeStump` is a stump."""
    words = _keywords_in_name(name)
    found = [Meaning(_KINDS[word][0], word, _KINDS[word][1]) for word in reversed(words) if word in _KINDS]
    found.sort(key=lambda each: (each.kind != "helper", each.is_weak, each.word == "building"))
    if found and found[0].kind == "tree" and _FELLED.intersection(words):
        return [Meaning("obstacle", "cut", False)]
    if found and found[0].word in _STONES:
        found.sort(key=lambda each: each.kind != "mineral")  # `Rock_Gold`
    if found and _LOOSE.intersection(words) and (loose := _LOOSE_KINDS.get(found[0].kind)):
        return [Meaning(loose, found[0].word, False)]
    return found


def team_in(names: list[str]) -> str:
    """The team that the earliest of these names suggests, or "". A colour or number outranks `Enemy`."""
    for name in names:
        if colour := next((word for word in _keywords_in_name(name) if word in _COLOURS), ""):
            return colour
        if numbered := re.search(r"(?i:team|faction)[ _-]?0*([1-6A-F])(?![a-z\d])", name):
            return _COLOURS["123456ABCDEF".index(numbered[1]) % len(_COLOURS)]
    return next((_SIDES[word] for name in names for word in _keywords_in_name(name) if word in _SIDES), "")
