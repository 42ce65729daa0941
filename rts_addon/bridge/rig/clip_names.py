"""Matches action names to animation states, by the conventions of Mixamo, KayKit, Quaternius and Kenney."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

# For each state: the words that name it, the best first, and after the bar those that only hint
# at it. A name with words of two states belongs to the earlier: `Run_swordAttack` is an attack.
_WORDS = {
    "death": "death die dying dead died dies killed defeat |",
    "stunned": "stunned stun dizzy dazed |",
    "hit": "hit hurt hitreact flinch damage damaged wounded | react reaction impact knockback pain",
    "cast": "spellcast cast spellcasting casting | spell magic summon",
    "shoot": "shoot shooting shot firing | fire ranged bow arrow throw",
    "skill": "skill special ability ultimate | spin whirlwind roar",
    "attack": "attack attacking atk slash punch bite strike stab slashing punching biting stabbing jab"
    " | melee swing slice kick kicking headbutt sword uppercut hook boxing combo thrust",
    "chop": "chopping chop woodcutting woodcut | lumber axe cutting cuttree",
    "mine": "mining pickaxing mine | pickaxe digging dig",
    "build": "building build hammering constructing construct | hammer repair fixing sawing working work",
    "harvest": "harvesting harvest farming foraging forage | farm interact",
    "gather": "gathering gather pickup pickingup collect | pick picking lift loot",
    "carry": "carry carrying haul hauling | holding hold",
    "run": "run running jog jogging gallop sprint sprinting | trot dash",
    "walk": "walk walking | march move moving locomotion stroll fly flying",
    "idle": "idle idling | survey stand standing breathing breathe wait hover",
}
WORDS = {state: tuple(half.split() for half in words.split("|")) for state, words in _WORDS.items()}
# The optional states. A name needs a word of each group, and none of those after the bar.
_STEPS = "walk walking run running jog jogging move moving step stepping"
_FOOTWORK = {
    "turn_left": f"turn turning rotate pivot, left | {_STEPS}",
    "turn_right": f"turn turning rotate pivot, right | {_STEPS}",
    "walk_back": f"{_STEPS} backpedal, back backward backwards bwd bck reverse backpedal | turn left right",
    "strafe_left": f"{_STEPS} strafe strafing sidestep, left | turn back backward backwards bwd",
    "strafe_right": f"{_STEPS} strafe strafing sidestep, right | turn back backward backwards bwd",
}
GAITS = ("walk", "run", "carry")

# Words that make a clip another activity, or only a piece of this one.
_OTHER = "pose tpose fishing sit sitting lie lying prone swim swimming crouch crouching crouched crawl climb"
_OTHER += " block start stop enter exit to turn reload aim aiming dodge roll standup getup"
_NOT_A_GAIT = (
    "back backward backwards bwd bck strafe strafing sideways circle stairs jump jumping fall falling"
)
# The gaits of what does not walk, the likeliest first. One of them is wired if there is no walk and no run.
_OTHER_GAITS = (
    "drive driving ahead",
    "swim swimming slither slithering crawl crawling flight glide gliding flap",
    "hop hopping jump jumping leap bounce",
)
_UNFOOTED = {"fly", "flying", "flight", "hover", "glide", "gliding", "flap", "swim", "swimming", "slither"}
_BACKWARD = {"back", "backward", "backwards", "bwd", "bck", "reverse"}
_SIDEWAYS = {*_BACKWARD, "strafe", "strafing", "left", "right"}
_AILING = {"hurt", "wounded", "damaged"}  # beside a gait or an idle, they say how it is done
_PLAIN = {"loop", "cycle", "anim", "animation", "action", "fwd", "forward", "inplace", "in", "place", "ip"}
_NAMELESS = {
    "mixamo",
    "com",
    "layer",
    "base",
    "take",
    "armature",
    "rig",
    "scene",
    "unreal",
    "clip",
    "track",
    "motion",
    "default",
    "metarig",
}


@dataclass(frozen=True, order=True)
class NameMatch:
    """How well a name fits a state. Matches sort by their fields, and the lowest is the best."""

    is_other: bool  # too far off to be wired
    is_hint: bool
    is_mixed: bool  # it names a second activity
    word: int
    extra_words: int


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words. Single letters, as in `Walking_A`, only tell variants apart."""
    name = re.sub(r"(?i)(?<=[a-z]{3})(cycle|loop)(?![a-z])", " ", name)  # `walkcycle`
    name = re.sub(r"(?i)(idle|walk|run)2(idle|walk|run)", r"\1 to \2", name)
    pieces = [re.findall(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+", piece) for piece in re.split("[|@]", name)]
    lowered = [[word.lower() for word in piece if len(word) > 1] for piece in pieces]
    # The first of `Armature|Walk|BaseLayer` is the rig's name.
    return [word for piece in lowered[1:] or lowered for word in piece if word not in _PLAIN | _NAMELESS]


def match(state: str, words: list[str]) -> NameMatch | None:
    spellings = {*words, *map("".join, pairwise(words))}
    if state in _FOOTWORK:
        return _match_footwork(state, words, spellings)
    if state not in WORDS:
        return _match_own(state, words, spellings)
    if spellings & _AILING and spellings & {"idle", *WORDS["walk"][0], *WORDS["run"][0]}:
        spellings -= _AILING
    named = [name for name, (strong, _) in WORDS.items() if spellings.intersection(strong)]
    strong, weak = WORDS[state]
    if named[:1] == [state]:
        word, is_hint = _first(strong, spellings), False
    elif spellings.intersection(weak) and (not named or (state, named) == ("skill", ["attack"])):
        word, is_hint = _first(weak, spellings), True
    else:
        return None
    other = _OTHER.split()
    if state in (*GAITS, "idle"):
        other += _NOT_A_GAIT.split()
    if state in ("walk", "run"):
        other += ["left", "right"]
    second = {"idle", "jump", "rm", *WORDS["walk"][0], *WORDS["run"][0]}.difference(strong)
    if state == "attack":  # work and skills fall back on it, and nobody fells a tree with a kick
        second |= {"kick", "kicking"}
    is_mixed = bool(spellings & second) and not (state == "carry" and "walk" in named)
    return NameMatch(bool(spellings.intersection(other)), is_hint, is_mixed, word, len(words) - 1)


def _match_footwork(state: str, words: list[str], spellings: set[str]) -> NameMatch | None:
    """Match a turn, a walk backwards or a strafe, such as `Left Turn` or `Running_Strafe_Left`."""
    needed, barred = _FOOTWORK[state].split("|")
    groups = [group.split() for group in needed.split(",")]
    if spellings.intersection(barred.split()) or not all(map(spellings.intersection, groups)):
        return None
    activities = (strong for name, (strong, _) in WORDS.items() if name not in ("walk", "run", "idle"))
    other = {*_OTHER.split(), "jump", "jumping", *(word for strong in activities for word in strong)}
    return NameMatch(
        bool(spellings & other - {"turn"}), False, False, _first(groups[0], spellings), len(words) - 2
    )


def _match_own(state: str, words: list[str], spellings: set[str]) -> NameMatch | None:
    """Match a user's own state by its stem, such as `Fishing` and `Fish_Loop` for a state `fish`."""
    wanted = words_of(state)
    stems = [word.removesuffix("e") if len(word) > 3 else word for word in wanted]
    endings = "(e|s|es|.?ing|.?ed)?"
    if not stems or not all(any(re.fullmatch(stem + endings, word) for word in spellings) for stem in stems):
        return None
    return NameMatch(False, False, False, 0, len(words) - len(wanted))


def _first(known: list[str], spellings: Collection[str]) -> int:
    return next(index for index, word in enumerate(known) if word in spellings)


def state_of(words: list[str]) -> str | None:
    """The usual state that a name says outright, or None."""
    spellings = {*words, *map("".join, pairwise(words))}
    return next((state for state, (strong, _) in WORDS.items() if spellings.intersection(strong)), None)


def is_another_activity(words: list[str]) -> bool:
    other = {*_OTHER.split(), *_NOT_A_GAIT.split()} - _SIDEWAYS - {"turn"}
    return bool(other.intersection([*words, *map("".join, pairwise(words))]))


def says_backward(words: list[str]) -> bool:
    return bool(_BACKWARD.intersection(words))


def says_sideways(words: list[str]) -> bool:
    return bool(_SIDEWAYS.intersection(words))


def gait_rank(words: list[str]) -> int | None:
    """How surely a name is the gait of something that does not walk: 0 at best, and None if it is not."""
    ranks = (rank for rank, known in enumerate(_OTHER_GAITS) if set(words).intersection(known.split()))
    rest = [word for word in words if word not in " ".join(_OTHER_GAITS).split()]
    is_plain = not (state_of(words) or says_sideways(words) or is_another_activity(rest))
    return next(ranks, None) if is_plain else None


def is_a_leap(words: list[str]) -> bool:
    return gait_rank(words) == len(_OTHER_GAITS) - 1


def is_unfooted(name: str) -> bool:
    """Whether an action is named as flying or swimming, so that its lowest point is no planted foot."""
    return bool(_UNFOOTED.intersection(words_of(name)))


def says_forward(name: str) -> bool:
    """Whether the name marks a forward gait, such as `Walk_F` in a set whose `Walk_B` goes backward."""
    return bool(re.search(r"(?i)(?<![a-z])f(?![a-z])|fwd|forward", name))


def side_of(name: str) -> int:
    """1 for a bone or object on the left, -1 on the right, and 0 if its name does not say."""
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return bool(words & {"l", "left"}) - bool(words & {"r", "right"})
