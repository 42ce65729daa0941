"""Finds a humanoid's limbs by the names of its bones.

The words are those of Mixamo, Unreal, Unity Humanoid, Rigify, VRM, CMU, 3ds Max Biped, KayKit and Quaternius.
"""

import re
from collections import Counter

from .skeleton import Skeleton

SIDES = ("L", "R")
FINGERS = {"thumb": "thumb", "index": "index", "middle": "middle", "ring": "ring", "little": "little pinky"}

# For each part of a limb: its names, and after the bar those that mean another part on some skeletons.
_LIMB_WORDS = {
    "lower_leg": "lowerleg lowleg leglower calf shin knee tibia | leg",
    "upper_leg": "upperleg upleg legupper thigh thighbend femur | hip leg",
    "foot": "ankle foot |",
    "toes": "toebase toes toe ball | foot",
    "lower_arm": "forearm lowerarm lowarm armlower forearmbend elbow radius |",
    "upper_arm": "upperarm uparm armupper humerus shldr shldrbend arm | shoulder",
    "shoulder": "clavicle collar | shoulder",
    "hand": "hand wrist palm |",
}
_KNOWN = {word for words in _LIMB_WORDS.values() for word in words.split()} - {"|"}
_NOISE = {"def", "org", "fk", "mixamorig", "bip", "j", "c", "b", "cc", "base", "jnt", "bn", "bind", "bone"}
_SIDE_WORDS = {"l": "L", "left": "L", "r": "R", "right": "R"}
_NOT_A_FINGER_JOINT = {"metacarpal", "end", "tip", "nub", "master", "mch", "ik", "hand"}


def plain_names(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Split bone names into lower-case words and numbers, without a namespace or a prefix that most share."""
    split = [
        [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", re.split("[:|]", name)[-1])]
        for name in names
    ]
    while starts := Counter(words[0] for words in split if len(words) > 1).most_common(1):
        prefix, count = starts[0]
        if count < max(3, 0.8 * len(names)):
            break
        split = [words[1:] if len(words) > 1 and words[0] == prefix else words for words in split]
    return [tuple(words) for words in split]


def limbs_by_name(skeleton: Skeleton) -> dict[str, int]:
    """Return the bones of the arms and legs by role, such as `upper_arm.L`, as far as their names tell."""
    bones = _by_side_and_word(skeleton)
    roles: dict[str, int] = {}
    for choice in (0, 1):
        for part, words in _LIMB_WORDS.items():
            for side in SIDES:
                named = (bones.get((side, word)) for word in words.split("|")[choice].split())
                bone = next((bone for bone in named if bone is not None and bone not in roles.values()), None)
                if bone is not None:
                    roles.setdefault(f"{part}.{side}", bone)
    return roles


def central_bone(skeleton: Skeleton, *words: str) -> int | None:
    """Return the bone on neither side that has the first of these names."""
    bones = _by_side_and_word(skeleton)
    return next((bones["", word] for word in words if ("", word) in bones), None)


def fingers_by_name(skeleton: Skeleton, hand: int, side: str) -> dict[str, int]:
    """Return the first three joints of each finger of a hand, by role, such as `index_2.L`."""
    words = plain_names(skeleton.names)
    roles: dict[str, int] = {}
    below = [bone for bone in skeleton.below(hand)[1:] if bone not in skeleton.driven]
    for finger, spellings in FINGERS.items():
        joints = [
            bone
            for bone in below
            if set(spellings.split()) & set(words[bone])
            and not _NOT_A_FINGER_JOINT & set(words[bone][words[bone][0] in _SIDE_WORDS and 2 :])
        ]
        roles |= {f"{finger}_{number}.{side}": bone for number, bone in enumerate(joints[:3], 1)}
    return roles


def _by_side_and_word(skeleton: Skeleton) -> dict[tuple[str, str], int]:
    """Index the bones. Of several with one name, an FK control wins, then a free bone, then the topmost."""
    names = plain_names(skeleton.names)
    found: dict[tuple[str, str], int] = {}
    for bone in sorted(range(len(names)), key=lambda b: ("fk" not in names[b], b in skeleton.driven)):
        side = next((_SIDE_WORDS[word] for word in names[bone] if word in _SIDE_WORDS), "")
        word = "".join(w for w in names[bone] if not (w in _SIDE_WORDS or w in _NOISE or w.isdigit()))
        if not side and (joined := re.fullmatch("(left|right|l|r)(.+)", word)) and joined[2] in _KNOWN:
            side, word = _SIDE_WORDS[joined[1]], joined[2]  # `lfemur`
        found.setdefault((side, word), bone)
    return found
