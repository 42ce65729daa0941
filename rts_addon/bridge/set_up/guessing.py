"""What kind of thing each is: by its rig, then its own name, the names above it, and last its shape."""

import re
from dataclasses import dataclass
from itertools import chain
from statistics import median

import numpy as np

from ...core.arrays import Bools
from ..hierarchy import UNIT_ROLES, role_of
from ..size import HEIGHT_WITHOUT_GEOMETRY
from .names import Meaning, meanings
from .shapes import cover, has_a_trunk, is_open_below, rests_on, usual_height
from .things import Thing

LIVING_KINDS = ("unit", "elder", "caravan")
CUT_KINDS = ("tree", "food", "mineral")
# In heights of a unit.
TUFT, WIDE, THICKET = 0.3, 4, 12
HILLY = 0.7  # the height of the largest ground, as a share of its narrower side
COVERED = 0.3  # the share of its bounding box that a ground covers, and a field of tufts does not
MOVING_PARTS = 3  # of a character without an armature
_LOWER_DETAIL = re.compile(r"(?i)(?<=lod)[1-9]")
_LEGS = re.compile(r"(?i)leg|foot|feet|thigh|shin|calf|paw")


@dataclass(frozen=True)
class Guess:
    kind: str
    reason: str
    by_name: bool = False


def guess(things: list[Thing]) -> dict[Thing, Guess]:
    """For those that have no role, and should have a part in the game."""
    names = {thing.obj.name for thing in things}
    things = [thing for thing in things if not _is_a_lower_detail(thing.obj.name, names)]
    untagged = [thing for thing in things if role_of(thing.obj) == "NONE"]
    named = {thing: _by_name(thing) for thing in untagged}
    found = {thing: living for thing in untagged if (living := _as_living(thing, named[thing]))}
    units = [thing for thing in things if thing in found or role_of(thing.obj) in UNIT_ROLES]
    level = _Level(things, units)
    for thing in sorted((thing for thing in untagged if thing not in found), key=lambda thing: -thing.area):
        found[thing] = level.scenery(thing, named[thing])
    found |= _of_scatters(found, things, level.unit_height)
    found |= _of_crowns(found)
    _find_a_store(found, things, units)
    return {thing: found[thing] for thing in untagged if found[thing].kind not in ("backdrop", "helper")}


def _is_a_lower_detail(name: str, names: set[str]) -> bool:
    """`Tree_LOD1` beside `Tree_LOD0` is the same tree again."""
    finest = _LOWER_DETAIL.sub("0", name)
    return finest != name and finest in names


@dataclass(frozen=True)
class _Named:
    meaning: Meaning
    reason: str
    is_own: bool

    def guess(self) -> Guess:
        return Guess(self.meaning.kind, self.reason, by_name=True)


def _by_name(thing: Thing) -> _Named | None:
    own, *of_parts = map(meanings, thing.own_names())
    # A thing with a part called `Leaves` is no grass for that.
    if found := own or sorted(chain(*of_parts), key=lambda each: (each.kind == "grass", each.is_weak)):
        # Without a rig, a `Knight Statue` and a `Statue_Knight` are both statues.
        still = (each for each in found if each.kind not in LIVING_KINDS and not each.is_weak)
        best = next(still, found[0]) if found[0].kind in LIVING_KINDS and not _rig_of(thing) else found[0]
        return _Named(best, f'Named "{best.word}"', True)
    for name in thing.names_above():
        if found := meanings(name):
            return _Named(found[0], f'In "{name}"', False)
    return None


def _rig_of(thing: Thing) -> list[str]:
    """The names of its bones, or of its limbs if those are animated objects."""
    objects = [part.obj for part in thing.parts]
    bones = [bone.name for obj in objects if obj.type == "ARMATURE" for bone in obj.data.bones]
    moving = [obj.name for obj in objects if obj.animation_data]
    return bones or (moving if len(moving) >= MOVING_PARTS else [])


def _as_living(thing: Thing, named: _Named | None) -> Guess | None:
    joints = [] if thing.scattered else _rig_of(thing)
    if named and named.meaning.kind in LIVING_KINDS and not thing.scattered:
        return named.guess() if named.is_own or joints or not thing.is_flat() else None
    is_scenery = named and named.is_own and not named.meaning.is_weak  # a tree that sways, or a gate
    if joints and (not is_scenery or any(map(_LEGS.search, joints))):
        has_bones = any(part.obj.type == "ARMATURE" for part in thing.parts)
        return Guess("unit", "Has an armature" if has_bones else "Has moving limbs")
    return None


class _Level:
    """Is asked about the largest things first, so that it knows the ground under the smaller ones."""

    def __init__(self, things: list[Thing], units: list[Thing]) -> None:
        self._grounds = [thing for thing in things if role_of(thing.obj) == "LANDSCAPE"]
        standing = [thing for thing in things if not thing.is_flat()]
        self._feet = np.array([(*each.box.mean(axis=0)[:2], each.box[0, 2]) for each in standing]).reshape(
            -1, 3
        )
        self._areas = np.array([thing.area for thing in standing])
        # Without units, by one of each look, since a thousand tufts say no more than one.
        heights = [unit.height for unit in units] or list(
            {each.look: each.height for each in standing}.values()
        )
        self.unit_height = median(heights or [HEIGHT_WITHOUT_GEOMETRY])
        self._trunks: dict[tuple[int, ...], bool] = {}

    def scenery(self, thing: Thing, named: _Named | None) -> Guess:
        kind = named.meaning.kind if named else ""
        is_sure = bool(named and named.is_own and not named.meaning.is_weak)
        if named and kind == "ground" and (thing.is_flat(HILLY) or (is_sure and self._is_wide(thing))):
            self._grounds.append(thing)
            return named.guess()
        if kind not in ("water", "helper", "backdrop") and self._is_ground(thing, is_sure):
            self._grounds.append(thing)
            return Guess("ground", "Wide and flat")
        if kind == "water" and self._is_wide(thing) and self._carries_most(thing):
            return Guess("backdrop", "Lies under the level")
        if not named or kind in ("ground", *LIVING_KINDS):
            return self._by_shape(thing)
        if kind in CUT_KINDS and thing.width > THICKET * max(self.unit_height, thing.height / 2):
            return Guess("obstacle", "Many in one mesh")
        if kind in CUT_KINDS and not named.is_own and thing.height < TUFT * self.unit_height:
            return self._by_shape(thing)  # what else grows in a `Forest`
        return named.guess()

    def _is_wide(self, thing: Thing) -> bool:
        return thing.width >= WIDE * self.unit_height

    def _within(self, thing: Thing) -> Bools:
        """For each thing that stands, seen from above."""
        low, high = thing.box[:, :2]
        return ((self._feet[:, :2] >= low) & (self._feet[:, :2] <= high)).all(axis=1)

    def _carries_most(self, thing: Thing) -> bool:
        return bool(self._within(thing).sum() > len(self._feet) / 2)

    def _is_ground(self, thing: Thing, has_another_name: bool) -> bool:
        under = self._ground_under(thing)
        if thing.scattered > 1 or (not thing.is_flat() and (self._grounds or not thing.is_flat(HILLY))):
            return False
        low, high = thing.box
        inside = self._within(thing)
        lowest = high[2] - thing.height / 4 if under else low[2]
        on_top = inside & (self._feet[:, 2] >= lowest - self.unit_height / 4) & (self._areas < thing.area / 2)
        is_wide = self._is_wide(thing)
        if has_another_name:
            is_ground = is_wide and not under and on_top.sum() > len(on_top) / 2
        elif under:  # a plateau or an island, and not a rug
            is_high = is_wide and thing.height > TUFT * self.unit_height
            is_ground = is_high and (on_top.any() or (thing.is_a_sheet and is_open_below(thing)))
        else:
            is_a_tile = any(np.isclose(ground.area, thing.area, rtol=0.05) for ground in self._grounds[-50:])
            is_ground = on_top.any() or is_a_tile or (is_wide and thing.is_flat(0.1))
        return bool(is_ground) and cover(thing) >= COVERED

    def _ground_under(self, thing: Thing) -> Thing | None:
        """A much larger one. The grounds are in order of size."""
        middle = thing.box.mean(axis=0)[:2]
        for ground in self._grounds:
            if ground.area < 2 * thing.area:
                break
            if (ground.box[0, :2] <= middle).all() and (middle <= ground.box[1, :2]).all():
                return ground
        return None

    def _by_shape(self, thing: Thing) -> Guess:
        unit, ground = self.unit_height, self._ground_under(thing)
        if ground and thing.box[0, 2] > ground.box[1, 2] + 2 * unit:
            return Guess("backdrop", "Hangs in the air")
        towers = not self._grounds or thing.height > THICKET * unit
        if towers and thing.area > 4 * np.median(self._areas) and self._holds_all(thing):
            return Guess("backdrop", "Is all round the level")
        if thing.height < TUFT * unit:
            return Guess("grass", "Low enough to step over")
        if (
            thing.width > THICKET * unit
            and cover(thing) < COVERED
            and usual_height(thing, unit) < 2 * TUFT * unit
        ):
            return Guess("grass", "A field of small tufts")
        if thing.height > max(unit / 2, 0.8 * thing.width):
            if thing.look not in self._trunks:
                self._trunks[thing.look] = has_a_trunk(thing)
            if self._trunks[thing.look]:
                return Guess("tree", "Has a trunk and a crown")
        return Guess("obstacle", "Stands in the way")

    def _holds_all(self, thing: Thing) -> bool:
        return thing.height > WIDE * self.unit_height and bool(self._within(thing).all())


def _of_scatters(found: dict[Thing, Guess], things: list[Thing], unit_height: float) -> dict[Thing, Guess]:
    """An emitter is no thing itself, and nor are the leaves of a tree or the tiles of a roof."""
    hosts = {part.obj: thing for thing in things if not thing.scattered for part in thing.parts}

    def is_no_ground(host: Thing) -> bool:
        if host in found:
            return found[host].kind not in ("ground", "water")
        return role_of(host.obj) != "LANDSCAPE"

    changed: dict[Thing, Guess] = {}
    for thing in things:
        own = [host for host in map(hosts.get, thing.scatterers) if host and is_no_ground(host)]
        bodies = [host for host in own if not host.is_a_sheet]
        changed |= {host: Guess("helper", "Is an emitter") for host in own if host.is_a_sheet}
        if bodies and len(bodies) == len(thing.scatterers) and thing.height < unit_height:
            changed[thing] = Guess("helper", "Is part of what scatters it")
    return {thing: each for thing, each in changed.items() if thing in found}


def _of_crowns(found: dict[Thing, Guess]) -> dict[Thing, Guess]:
    """A crown that is scattered with its trunk, but is no child of it, has to fall with it."""
    scattered = [thing for thing in found if thing.scattered]
    trunks = [thing for thing in scattered if found[thing].kind == "tree"]
    return {
        thing: Guess("tree", "Is the crown of a tree")
        for thing in scattered
        if found[thing].kind != "tree" and any(rests_on(thing, trunk) for trunk in trunks)
    }


def _find_a_store(found: dict[Thing, Guess], things: list[Thing], units: list[Thing]) -> None:
    """Workers need one, so where no name gives it, the house nearest to the units will do."""
    kinds = {each.kind for each in found.values()}
    has_one = "store" in kinds or any(role_of(thing.obj) == "STORE" for thing in things)
    houses = [thing for thing, each in found.items() if each.kind == "house" and not thing.scattered]
    if houses and kinds.intersection(CUT_KINDS) and not has_one:
        middle = np.median([thing.box[0] for thing in units or houses], axis=0)
        nearest = min(houses, key=lambda house: float(np.linalg.norm(house.box[0] - middle)))
        found[nearest] = Guess("store", "A house, and there is no store")
