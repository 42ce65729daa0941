"""Classifies a level's models as units, ground, trees, obstacles and so on, by heuristics.

The evidence is tried in order: a model's rig, its own name, the names of its parents and collections, and
last its shape. What then seems to be in the way is ground after all if units can walk on or in it.
"""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
from bpy.types import Object

from ...blender.hierarchy import UNIT_ROLES, role_of, settings_holder
from .guesses import HARVESTABLE_KINDS, LIVING_KINDS, Guess, KeywordMatch
from .keywords import meanings
from .level_models import LevelModel
from .scenery import SceneryClassifier
from .shapes import rests_on
from .water import overlaps

MIN_MOVING_PARTS = 3  # this many animated parts make a character without an armature
_LOWER_DETAIL = re.compile(r"(?i)(?<=lod)[1-9]")
_LEGS = re.compile(r"(?i)leg|foot|feet|thigh|shin|calf|paw")


def guess(models: list[LevelModel]) -> dict[LevelModel, Guess]:
    """Classify the untagged models."""
    names = {model.obj.name for model in models}
    lower = {
        model: Guess("helper", "Is a lower level of detail")
        for model in models
        if _is_a_lower_detail(model.obj.name, names)
    }
    models = [model for model in models if model not in lower]
    untagged = [model for model in models if role_of(model.obj) == "NONE"]
    named = {model: _by_name(model) for model in untagged}
    found = {model: living for model in untagged if (living := _as_living(model, named[model]))}
    units = [model for model in models if model in found or role_of(model.obj) in UNIT_ROLES]
    classifier = SceneryClassifier(models, units)
    for model in sorted((model for model in untagged if model not in found), key=lambda model: -model.area):
        found[model] = classifier.classify(model, named[model])
    found |= _scatter_helpers(found, models, classifier.unit_height)
    found |= _scattered_crowns(found)
    found |= classifier.structures(found, named)
    _ensure_store(found, models, units)
    _block_lone_water(found, models, units)
    return found | lower


def _is_a_lower_detail(name: str, names: set[str]) -> bool:
    """`Tree_LOD1` beside `Tree_LOD0` is the same tree again."""
    finest = _LOWER_DETAIL.sub("0", name)
    return finest != name and finest in names


def _by_name(model: LevelModel) -> KeywordMatch | None:
    own, *of_parts = map(meanings, model.own_names())
    # A part called `Leaves` does not make the whole model grass.
    if found := own or sorted(chain(*of_parts), key=lambda each: (each.kind == "grass", each.is_weak)):
        # Without a rig, a `Knight Statue` and a `Statue_Knight` are both statues.
        still = (each for each in found if each.kind not in (*LIVING_KINDS, "ground") and not each.is_weak)
        best = (
            next(still, found[0]) if found[0].kind in LIVING_KINDS and not _joint_names(model) else found[0]
        )
        return KeywordMatch(best, f'Named "{best.word}"', True)
    for name in model.names_above():
        if found := meanings(name):
            return KeywordMatch(found[0], f'In "{name}"', False)
    return None


def _joint_names(model: LevelModel) -> list[str]:
    """The names of the model's bones, or of its limbs if those are animated objects."""
    objects = [part.obj for part in model.parts]
    bones = [bone.name for obj in objects if obj.type == "ARMATURE" for bone in obj.data.bones]
    moving = [obj.name for obj in objects if obj.animation_data]
    return bones or (moving if len(moving) >= MIN_MOVING_PARTS else [])


def _as_living(model: LevelModel, named: KeywordMatch | None) -> Guess | None:
    """A guess if the model's name or rig marks it as a character, or else None."""
    joints = [] if model.instance_count else _joint_names(model)
    if named and named.meaning.kind in LIVING_KINDS and not model.instance_count:
        return named.guess() if named.is_own or joints or not model.is_flat() else None
    is_scenery = named and named.is_own and not named.meaning.is_weak  # a tree that sways, or a gate
    if joints and (not is_scenery or any(map(_LEGS.search, joints))):
        has_bones = any(part.obj.type == "ARMATURE" for part in model.parts)
        return Guess("unit", "Has an armature" if has_bones else "Has moving limbs")
    return None


def _scatter_helpers(
    found: dict[LevelModel, Guess], models: list[LevelModel], unit_height: float
) -> dict[LevelModel, Guess]:
    """Reclassify as helpers the emitters, and instances that are parts, such as leaves or roof tiles."""
    hosts = {part.obj: model for model in models if not model.instance_count for part in model.parts}

    def is_no_ground(host: LevelModel) -> bool:
        if host in found:
            return found[host].kind not in ("ground", "water")
        return role_of(host.obj) != "LANDSCAPE"

    changed: dict[LevelModel, Guess] = {}
    for model in models:
        own = [host for host in map(hosts.get, model.scatterers) if host and is_no_ground(host)]
        bodies = [host for host in own if not host.is_a_sheet]
        changed |= {host: Guess("helper", "Is an emitter") for host in own if host.is_a_sheet}
        if bodies and len(bodies) == len(model.scatterers) and model.height < unit_height:
            changed[model] = Guess("helper", "Is part of what scatters it")
    return {model: each for model, each in changed.items() if model in found}


def _scattered_crowns(found: dict[LevelModel, Guess]) -> dict[LevelModel, Guess]:
    """Reclassify as trees the crowns that are scattered with a trunk, unparented, so that both fall."""
    scattered = [model for model in found if model.instance_count]
    trunks = [model for model in scattered if found[model].kind == "tree"]
    return {
        model: Guess("tree", "Is the crown of a tree")
        for model in scattered
        if found[model].kind != "tree" and any(rests_on(model, trunk) for trunk in trunks)
    }


def _stores(obj: Object) -> bool:
    return role_of(obj) == "STORE" or (role_of(obj) == "BUILDING" and settings_holder(obj).rts.store)


def _block_lone_water(
    found: dict[LevelModel, Guess], models: list[LevelModel], units: list[LevelModel]
) -> None:
    """Water is a kind of landscape. Where there is no other, a pond would be all the ground that there is."""
    has_land = any(each.kind == "ground" for each in found.values())
    has_land = has_land or any(role_of(model.obj) == "LANDSCAPE" for model in models)
    for model in [model for model, each in found.items() if each.kind == "water"]:
        if not (model.is_flat() and (has_land or any(overlaps(model, unit) for unit in units))):
            found[model] = replace(found[model], kind="obstacle")


def _ensure_store(found: dict[LevelModel, Guess], models: list[LevelModel], units: list[LevelModel]) -> None:
    """Workers need a store, so if no name gives one, use the house nearest to the units."""
    kinds = {each.kind for each in found.values()}
    has_one = "store" in kinds or any(_stores(model.obj) for model in models)
    houses = [model for model, each in found.items() if each.kind == "house" and not model.instance_count]
    if houses and kinds.intersection(HARVESTABLE_KINDS) and not has_one:
        middle = np.median([model.box[0] for model in units or houses], axis=0)
        nearest = min(houses, key=lambda house: float(np.linalg.norm(house.box[0] - middle)))
        found[nearest] = Guess("store", "A house, and there is no store")
