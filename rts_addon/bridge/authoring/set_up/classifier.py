"""Classifies a level's models as units, ground, trees, obstacles and so on, by heuristics.

The evidence is tried in order: a model's rig, its own name, the names of its parents and collections, and
last its shape.
"""

import re
from dataclasses import dataclass
from itertools import chain
from statistics import median

import numpy as np

from ....core.base.arrays import Bools
from ...blender.hierarchy import UNIT_ROLES, role_of
from ...rig.size import HEIGHT_WITHOUT_GEOMETRY
from .keywords import Meaning, meanings
from .level_models import LevelModel
from .shapes import coverage, has_a_trunk, is_open_below, rests_on, typical_height

LIVING_KINDS = ("unit", "elder", "caravan")
HARVESTABLE_KINDS = ("tree", "food", "mineral")
# In unit heights: the tallest grass, the narrowest ground, and the widest single plant.
GRASS_HEIGHT, GROUND_WIDTH, CLUSTER_WIDTH = 0.3, 4, 12
HILLY_RATIO = 0.7  # the main ground may be this high, as a fraction of its narrower side
MIN_GROUND_COVERAGE = 0.3  # ground covers this much of its bounding box, and a field of tufts does not
MIN_MOVING_PARTS = 3  # this many animated parts make a character without an armature
_LOWER_DETAIL = re.compile(r"(?i)(?<=lod)[1-9]")
_LEGS = re.compile(r"(?i)leg|foot|feet|thigh|shin|calf|paw")


@dataclass(frozen=True)
class Guess:
    """What a model probably is, and the reason to show to the user."""

    kind: str
    reason: str
    by_name: bool = False


def guess(models: list[LevelModel]) -> dict[LevelModel, Guess]:
    """Classify the untagged models. Backdrops and helpers are left out, as they take no part in the game."""
    names = {model.obj.name for model in models}
    models = [model for model in models if not _is_a_lower_detail(model.obj.name, names)]
    untagged = [model for model in models if role_of(model.obj) == "NONE"]
    named = {model: _by_name(model) for model in untagged}
    found = {model: living for model in untagged if (living := _as_living(model, named[model]))}
    units = [model for model in models if model in found or role_of(model.obj) in UNIT_ROLES]
    classifier = _SceneryClassifier(models, units)
    for model in sorted((model for model in untagged if model not in found), key=lambda model: -model.area):
        found[model] = classifier.classify(model, named[model])
    found |= _scatter_helpers(found, models, classifier.unit_height)
    found |= _scattered_crowns(found)
    _ensure_store(found, models, units)
    return {model: found[model] for model in untagged if found[model].kind not in ("backdrop", "helper")}


def _is_a_lower_detail(name: str, names: set[str]) -> bool:
    """`Tree_LOD1` beside `Tree_LOD0` is the same tree again."""
    finest = _LOWER_DETAIL.sub("0", name)
    return finest != name and finest in names


@dataclass(frozen=True)
class _KeywordMatch:
    """The meaning found in a model's own name, or in that of a parent or collection."""

    meaning: Meaning
    reason: str
    is_own: bool

    def guess(self) -> Guess:
        return Guess(self.meaning.kind, self.reason, by_name=True)


def _by_name(model: LevelModel) -> _KeywordMatch | None:
    own, *of_parts = map(meanings, model.own_names())
    # A part called `Leaves` does not make the whole model grass.
    if found := own or sorted(chain(*of_parts), key=lambda each: (each.kind == "grass", each.is_weak)):
        # Without a rig, a `Knight Statue` and a `Statue_Knight` are both statues.
        still = (each for each in found if each.kind not in LIVING_KINDS and not each.is_weak)
        best = (
            next(still, found[0]) if found[0].kind in LIVING_KINDS and not _joint_names(model) else found[0]
        )
        return _KeywordMatch(best, f'Named "{best.word}"', True)
    for name in model.names_above():
        if found := meanings(name):
            return _KeywordMatch(found[0], f'In "{name}"', False)
    return None


def _joint_names(model: LevelModel) -> list[str]:
    """The names of the model's bones, or of its limbs if those are animated objects."""
    objects = [part.obj for part in model.parts]
    bones = [bone.name for obj in objects if obj.type == "ARMATURE" for bone in obj.data.bones]
    moving = [obj.name for obj in objects if obj.animation_data]
    return bones or (moving if len(moving) >= MIN_MOVING_PARTS else [])


def _as_living(model: LevelModel, named: _KeywordMatch | None) -> Guess | None:
    """A guess if the model's name or rig marks it as a character, or else None."""
    joints = [] if model.instance_count else _joint_names(model)
    if named and named.meaning.kind in LIVING_KINDS and not model.instance_count:
        return named.guess() if named.is_own or joints or not model.is_flat() else None
    is_scenery = named and named.is_own and not named.meaning.is_weak  # a tree that sways, or a gate
    if joints and (not is_scenery or any(map(_LEGS.search, joints))):
        has_bones = any(part.obj.type == "ARMATURE" for part in model.parts)
        return Guess("unit", "Has an armature" if has_bones else "Has moving limbs")
    return None


class _SceneryClassifier:
    """Classifies the models that are not characters.

    Call `classify` on the largest first, so that the ground under the smaller ones is known.
    """

    def __init__(self, models: list[LevelModel], units: list[LevelModel]) -> None:
        self._grounds = [model for model in models if role_of(model.obj) == "LANDSCAPE"]
        standing = [model for model in models if not model.is_flat()]
        self._feet = np.array([(*each.box.mean(axis=0)[:2], each.box[0, 2]) for each in standing]).reshape(
            -1, 3
        )
        self._areas = np.array([model.area for model in standing])
        # Without units, count each distinct mesh once, so that a thousand tufts weigh as one.
        heights = [unit.height for unit in units] or list(
            {each.mesh_signature: each.height for each in standing}.values()
        )
        self.unit_height = median(heights or [HEIGHT_WITHOUT_GEOMETRY])
        self._trunks: dict[tuple[int, ...], bool] = {}

    def classify(self, model: LevelModel, named: _KeywordMatch | None) -> Guess:
        kind = named.meaning.kind if named else ""
        is_sure = bool(named and named.is_own and not named.meaning.is_weak)
        if named and kind == "ground" and (model.is_flat(HILLY_RATIO) or (is_sure and self._is_wide(model))):
            self._grounds.append(model)
            return named.guess()
        if kind not in ("water", "helper", "backdrop") and self._is_ground(model, is_sure):
            self._grounds.append(model)
            return Guess("ground", "Wide and flat")
        if kind == "water" and self._is_wide(model) and self._carries_most(model):
            return Guess("backdrop", "Lies under the level")
        if not named or kind in ("ground", *LIVING_KINDS):
            return self._by_shape(model)
        if kind in HARVESTABLE_KINDS and model.width > CLUSTER_WIDTH * max(
            self.unit_height, model.height / 2
        ):
            return Guess("obstacle", "Many in one mesh")
        if kind in HARVESTABLE_KINDS and not named.is_own and model.height < GRASS_HEIGHT * self.unit_height:
            return self._by_shape(model)  # what else grows in a `Forest`
        return named.guess()

    def _is_wide(self, model: LevelModel) -> bool:
        return model.width >= GROUND_WIDTH * self.unit_height

    def _within(self, model: LevelModel) -> Bools:
        """For each upright model, whether it stands within this one's bounding box, seen from above."""
        low, high = model.box[:, :2]
        return ((self._feet[:, :2] >= low) & (self._feet[:, :2] <= high)).all(axis=1)

    def _carries_most(self, model: LevelModel) -> bool:
        return bool(self._within(model).sum() > len(self._feet) / 2)

    def _is_ground(self, model: LevelModel, has_another_name: bool) -> bool:
        under = self._ground_under(model)
        if model.instance_count > 1 or (
            not model.is_flat() and (self._grounds or not model.is_flat(HILLY_RATIO))
        ):
            return False
        low, high = model.box
        inside = self._within(model)
        lowest = high[2] - model.height / 4 if under else low[2]
        on_top = inside & (self._feet[:, 2] >= lowest - self.unit_height / 4) & (self._areas < model.area / 2)
        is_wide = self._is_wide(model)
        if has_another_name:
            is_ground = is_wide and not under and on_top.sum() > len(on_top) / 2
        elif under:  # a plateau or an island, and not a rug
            is_high = is_wide and model.height > GRASS_HEIGHT * self.unit_height
            is_ground = is_high and (on_top.any() or (model.is_a_sheet and is_open_below(model)))
        else:
            is_a_tile = any(np.isclose(ground.area, model.area, rtol=0.05) for ground in self._grounds[-50:])
            is_ground = on_top.any() or is_a_tile or (is_wide and model.is_flat(0.1))
        return bool(is_ground) and coverage(model) >= MIN_GROUND_COVERAGE

    def _ground_under(self, model: LevelModel) -> LevelModel | None:
        """A much larger ground under the model's centre, if any. The grounds are in order of size."""
        middle = model.box.mean(axis=0)[:2]
        for ground in self._grounds:
            if ground.area < 2 * model.area:
                break
            if (ground.box[0, :2] <= middle).all() and (middle <= ground.box[1, :2]).all():
                return ground
        return None

    def _by_shape(self, model: LevelModel) -> Guess:
        unit, ground = self.unit_height, self._ground_under(model)
        if ground and model.box[0, 2] > ground.box[1, 2] + 2 * unit:
            return Guess("backdrop", "Hangs in the air")
        towers = not self._grounds or model.height > CLUSTER_WIDTH * unit
        if towers and model.area > 4 * np.median(self._areas) and self._encloses_level(model):
            return Guess("backdrop", "Is all round the level")
        if model.height < GRASS_HEIGHT * unit:
            return Guess("grass", "Low enough to step over")
        if (
            model.width > CLUSTER_WIDTH * unit
            and coverage(model) < MIN_GROUND_COVERAGE
            and typical_height(model, unit) < 2 * GRASS_HEIGHT * unit
        ):
            return Guess("grass", "A field of small tufts")
        if model.height > max(unit / 2, 0.8 * model.width):
            if model.mesh_signature not in self._trunks:
                self._trunks[model.mesh_signature] = has_a_trunk(model)
            if self._trunks[model.mesh_signature]:
                return Guess("tree", "Has a trunk and a crown")
        return Guess("obstacle", "Stands in the way")

    def _encloses_level(self, model: LevelModel) -> bool:
        return model.height > GROUND_WIDTH * self.unit_height and bool(self._within(model).all())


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


def _ensure_store(found: dict[LevelModel, Guess], models: list[LevelModel], units: list[LevelModel]) -> None:
    """Workers need a store, so if no name gives one, use the house nearest to the units."""
    kinds = {each.kind for each in found.values()}
    has_one = "store" in kinds or any(role_of(model.obj) == "STORE" for model in models)
    houses = [model for model, each in found.items() if each.kind == "house" and not model.instance_count]
    if houses and kinds.intersection(HARVESTABLE_KINDS) and not has_one:
        middle = np.median([model.box[0] for model in units or houses], axis=0)
        nearest = min(houses, key=lambda house: float(np.linalg.norm(house.box[0] - middle)))
        found[nearest] = Guess("store", "A house, and there is no store")
