"""Classifies the models that are no characters, by their shapes and by what stands on what."""

from functools import cached_property
from statistics import median, median_low

import numpy as np

from ....core.base.arrays import Bools, Floats
from ...blender.hierarchy import role_of
from ...rig.size import HEIGHT_WITHOUT_GEOMETRY
from .guesses import HARVESTABLE_KINDS, LIVING_KINDS, SKIPPED_KINDS, Guess, KeywordMatch
from .keywords import STRUCTURES
from .level_models import LevelModel
from .shapes import coverage, floors_at, has_a_trunk, is_open_below, level_area, typical_height
from .walkways import boxes_of, touching, walkways
from .water import floods, is_level, looks_like_water, overlaps

# In unit heights: the tallest grass, the narrowest ground, and the widest single plant.
GRASS_HEIGHT, GROUND_WIDTH, CLUSTER_WIDTH = 0.3, 4, 12
HILLY_RATIO = 0.7  # the main ground may be this high, as a fraction of its narrower side
MIN_GROUND_COVERAGE = 0.3  # ground covers this much of its bounding box, and a field of tufts does not
MIN_FLOOR_COVERAGE = 0.15  # the level floors of a whole level in one mesh cover this much
TALLEST_SCENERY = 6  # in unit heights, for a typical model
_UNDER_THE_LEVEL = Guess("backdrop", "Lies under the level")
_ROUND_THE_LEVEL = Guess("backdrop", "Is all round the level")
_TUFTS = Guess("grass", "A field of small tufts")
_NO_STRUCTURES = (_UNDER_THE_LEVEL, _ROUND_THE_LEVEL, _TUFTS)


class SceneryClassifier:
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
        typical = (median if units else median_low)(heights or [HEIGHT_WITHOUT_GEOMETRY])
        human = min(max(HEIGHT_WITHOUT_GEOMETRY, typical / TALLEST_SCENERY), typical)
        self.unit_height = typical if units else human
        self._models, self._units = models, units
        self._trunks: dict[tuple[int, ...], bool] = {}

    def classify(self, model: LevelModel, named: KeywordMatch | None) -> Guess:
        kind = named.meaning.kind if named else ""
        is_sure = bool(named and named.is_own and not named.meaning.is_weak)
        is_lava = bool(named and named.meaning.word == "lava")
        if named and kind == "ground" and (model.is_flat(HILLY_RATIO) or is_sure):
            self._grounds.append(model)
            return named.guess()
        if kind not in ("water", *SKIPPED_KINDS) and not is_lava:
            if not is_sure and (water := self._as_water(model)):
                return water
            if (is_flat := self._is_ground(model, is_sure)) or self._is_the_level(model):
                self._grounds.append(model)
                return Guess("ground", "Wide and flat" if is_flat else "Is a whole level")
        if is_lava and self._is_wide(model) and self._carries_most(model):
            return _UNDER_THE_LEVEL
        if not named or kind in ("ground", *LIVING_KINDS):
            return self._by_shape(model)
        if kind in HARVESTABLE_KINDS and model.width > CLUSTER_WIDTH * max(
            self.unit_height, model.height / 2
        ):
            return Guess("obstacle", "Many in one mesh")
        if kind in HARVESTABLE_KINDS and not named.is_own and model.height < GRASS_HEIGHT * self.unit_height:
            return self._by_shape(model)  # what else grows in a `Forest`
        return named.guess()

    def structures(
        self, found: dict[LevelModel, Guess], named: dict[LevelModel, KeywordMatch | None]
    ) -> dict[LevelModel, Guess]:
        """Reclassify as ground what units can walk on or in."""

        def may_be_one(model: LevelModel) -> bool:
            kind, match = found[model].kind, named[model]
            if match and found[model].by_name:
                is_building = (kind == "house" and match.meaning.word != "tent") or (
                    kind == "store" and match.meaning.is_weak
                )
                return is_building or (kind == "obstacle" and match.meaning.word in STRUCTURES)
            return kind in ("obstacle", "grass", "tree", "backdrop") and found[model] not in _NO_STRUCTURES

        candidates = [model for model in found if model.instance_count <= 1 and may_be_one(model)]
        reasons = walkways(candidates, self._grounds, self._units, self.unit_height)
        return {model: Guess("ground", reason) for model, reason in reasons.items()}

    def _as_water(self, model: LevelModel) -> Guess | None:
        """A guess if the model's material or place marks it as water or as a backdrop, or else None."""
        if model.instance_count > 1 or model.width < self.unit_height:
            return None
        margin, is_wet = self.unit_height / 10, looks_like_water(model)
        if not is_wet and (not is_level(model) or self._bears_something(model)):
            return None
        lands = [each for each in self._lands if each is not model and overlaps(model, each)]
        is_wet = is_wet or any(floods(model, land, margin) for land in lands)
        widest = max(lands, key=lambda land: land.area, default=None)
        if is_wet:
            return Guess("water", "Looks like water")
        is_beneath = all(land.box[0, 2] > model.box[1, 2] + margin for land in lands)
        return _UNDER_THE_LEVEL if widest and model.area > 1.5 * widest.area and is_beneath else None

    @cached_property
    def _lands(self) -> list[LevelModel]:
        """The models that may be ground, by their proportions alone."""
        single = (model for model in self._models if model.instance_count <= 1)
        return [model for model in single if self._is_wide(model) and model.is_flat(HILLY_RATIO)]

    def _bears_something(self, sheet: LevelModel) -> bool:
        """Whether an upright model stands on this level sheet."""
        gaps = np.abs(self._feet[self._within(sheet), 2] - sheet.box[1, 2])
        return bool((gaps < self.unit_height / 10).any())

    def _is_the_level(self, model: LevelModel) -> bool:
        """Whether it is a whole level in one mesh, of any height: it has floors, and the rest is on them."""
        if self._grounds or model.instance_count > 1 or not self._is_wide(model):
            return False
        others, reach = self._areas < model.area, self.unit_height / 2
        feet = self._feet[others & self._within(model)].tolist()
        if len(feet) < others.sum() / 2 or level_area(model) < MIN_FLOOR_COVERAGE * model.area:
            return False
        return not feet or any(list(floors_at(model, x, y, z - reach, z + reach)) for x, y, z in feet)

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
        if under and is_level(model):  # it may fill a gap in that ground
            x, y, z = model.triangles()[0].mean(axis=0)
            floors = floors_at(under, x, y, under.box[0, 2] - self.unit_height, z + self.unit_height)
            under = under if list(floors) else None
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
            is_a_tile |= is_level(model) and (
                not len(self._feet)
                or any(overlaps(model, each, model.width / 100) for each in self._grounds[-50:])
            )
            is_ground = on_top.any() or is_a_tile or (is_wide and model.is_flat(0.1))
        return bool(is_ground) and (is_level(model) or coverage(model) >= MIN_GROUND_COVERAGE)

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
        lift = model.box[0, 2] - ground.box[1, 2] if ground else 0
        is_aloft = lift > unit / 2 and not self._rests_on_a_floor(model)
        if is_aloft and lift > 2 * unit and not self._is_attached(model):
            return Guess("backdrop", "Hangs in the air")
        towers = not self._grounds or model.height > CLUSTER_WIDTH * unit
        if (
            towers
            and model.area > 4 * median_low(self._areas.tolist() or [0])
            and self._encloses_level(model)
        ):
            return _ROUND_THE_LEVEL
        if self._grounds and not model.instance_count and self._is_wide(model) and self._is_outside(model):
            return Guess("backdrop", "Stands outside the level")
        if model.height < GRASS_HEIGHT * unit:
            return Guess("grass", "Low enough to step over")
        if (
            model.width > CLUSTER_WIDTH * unit
            and coverage(model) < MIN_GROUND_COVERAGE
            and typical_height(model, unit) < 2 * GRASS_HEIGHT * unit
        ):
            return _TUFTS
        if not is_aloft and model.height > max(unit / 2, 0.8 * model.width):
            if model.mesh_signature not in self._trunks:
                self._trunks[model.mesh_signature] = has_a_trunk(model)
            if self._trunks[model.mesh_signature]:
                return Guess("tree", "Has a trunk and a crown")
        return Guess("obstacle", "Stands in the way")

    @cached_property
    def _boxes(self) -> Floats:
        return boxes_of(self._models)

    def _rests_on_a_floor(self, model: LevelModel) -> bool:
        """Whether a larger model has a face just under it, as an upper storey has under its furniture."""
        (x, y, _), z, reach = model.box.mean(axis=0), model.box[0, 2], self.unit_height / 4
        near = (
            self._models[index] for index in np.flatnonzero(touching(model, self._boxes, self.unit_height))
        )
        larger = (each for each in near if each.area > model.area and each.instance_count <= 1)
        return any(list(floors_at(each, x, y, z - reach, z + reach)) for each in larger)

    def _is_attached(self, model: LevelModel) -> bool:
        """Whether it touches something that reaches lower, as a roof does. A sky is round it instead."""
        boxes = self._boxes[touching(model, self._boxes, self.unit_height)]
        is_round_it = (boxes[:, 0] < model.box[0] - model.width).all(axis=1) & (
            boxes[:, 1] > model.box[1] + model.width
        ).all(axis=1)
        return bool(((boxes[:, 0, 2] < model.box[0, 2] - self.unit_height / 4) & ~is_round_it).any())

    def _is_outside(self, model: LevelModel) -> bool:
        lands = (land for land in self._lands if land.area < model.area and not is_level(land))
        return not any(
            overlaps(model, each, GROUND_WIDTH * self.unit_height) for each in (*self._grounds, *lands)
        )

    def _encloses_level(self, model: LevelModel) -> bool:
        return model.height > GROUND_WIDTH * self.unit_height and bool(self._within(model).all())
