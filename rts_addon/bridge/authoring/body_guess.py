"""Guesses a unit's body from its model and its gait: the locomotion, the length and the turret.

The evidence is tried in order: what the gait is called, wheels and treads, planted feet, the names of the
model and its parts, and last its proportions.
"""

import math
from functools import cached_property

import numpy as np
from mathutils import Matrix

from ..blender.hierarchy import Part
from ..bodies.pieces import PieceTree, words_in
from ..bodies.turrets import TURRET_WORDS, find_head, find_turret
from ..bodies.wheels import WHEEL_WORDS, Wheel, find_wheels
from ..protocols import UnitTypeProperties
from ..rig import clip_names
from ..rig.stride import TOUCHING
from .clip_motion import ClipMotion

_WORDS = {
    "flying": "fly flying flight hover hovering glide gliding flap flapping soar",
    "swimming": "swim swimming sail sailing rowing",
    "treads": "tread caterpillar track tracked",
    "tracked": "tank panzer bulldozer dozer excavator",
    "wheeled": "car truck lorry van bus jeep suv cart wagon chariot carriage buggy",
    "aircraft": "drone quadcopter helicopter heli chopper airplane aeroplane aircraft biplane jet airship"
    " zeppelin blimp balloon spaceship starship ufo bird eagle hawk crow raven gull seagull",
    "wings": "wing rotor",
    "boat": "boat ship canoe kayak raft galley galleon barge ferry yacht sailboat rowboat longship warship"
    " battleship frigate submarine keel mast sail oar",
    "swimmer": "fish shark whale dolphin eel fin flipper",
    "legs": "leg foot feet thigh shin calf paw hoof",
    "beast": "horse pony donkey camel cow ox bull deer elephant dog wolf fox bear lion tiger cat pig boar"
    " sheep goat lizard crocodile",
}
WORDS = {meaning: set(words.split()) for meaning, words in _WORDS.items()}
SQUAT = 1.5  # a rigid model that is this many times longer than it is high is a hull
OBLONG = 1.25  # and one this many times longer than wide drives along that side
FOUR_FOOTED = 0.35  # heights from the hind feet to the forefeet
STOOPED = 0.7  # heights from nose to tail, at the least
FLAPPING = 0.25  # how far a wing's tip rises and falls, in half spans
TURRET_RATE, HEAD_RATE = math.radians(90), math.radians(240)
CARRIAGE_ARC, HEAD_ARC = math.radians(20), math.radians(60)  # of a field gun, and of a neck
ELEVATION = math.radians(60)
BOAT_TURNING_RADIUS = 1.0  # in lengths


class BodyGuess:
    """The evidence about one model, in a frame that has +X ahead."""

    def __init__(self, parts: list[Part], frame: Matrix, gait: ClipMotion | None, gait_name: str) -> None:
        """The gait's track is in the same frame."""
        self._parts, self._frame, self._gait = parts, frame, gait
        self._gait_words = set(clip_names.words_of(gait_name))
        names = [part.obj.name for part in parts]
        names += [bone.name for part in parts if part.obj.pose for bone in part.obj.pose.bones]
        self._words = set().union(*map(words_in, names))
        self._is_footed = bool(gait and not clip_names.is_unfooted(gait_name) and gait.course is not None)
        self._is_a_character = bool(gait and self._is_footed and gait.is_upright)

    @cached_property
    def locomotion(self) -> str:
        if self._gait_words & WORDS["flying"]:
            return "AIR"
        if self._gait_words & WORDS["swimming"]:
            return "WATER"
        if self._says("treads") and not self._says("legs"):
            return "TRACKS"
        if not self._is_footed and (named := self._by_name()):
            return named
        if self._wheels:
            return "TRACKS" if self._says("tracked") else "WHEELS"
        if self._is_footed:
            return "TRACKS" if self._says("tracked") and not self._says("legs") and self._is_squat else "LEGS"
        return self._by_shape()

    @property
    def has_legs(self) -> bool:
        return self._says("legs") or self._says("beast")

    @property
    def lies_sideways(self) -> bool:
        """Whether it is a vehicle whose length lies across the frame."""
        if self._wheels or not len(self._tree.points):
            return False
        across = self._frame @ Matrix.Rotation(math.pi / 2, 4, "Z")
        if not self._is_footed and _are_enough(find_wheels(PieceTree(self._parts, across))):
            return True
        length, width, _ = np.ptp(self._tree.points, axis=0)
        return self.locomotion not in ("LEGS", "AIR") and bool(width > OBLONG * length)

    def store(self, unit_type: UnitTypeProperties, height: float) -> None:
        """Set what the user has left open. `height` is the model's."""
        if unit_type.found_locomotion == unit_type.locomotion or not unit_type.is_property_set("locomotion"):
            unit_type.locomotion = unit_type.found_locomotion = self.locomotion
        is_long = unit_type.locomotion == "LEGS" and self._is_long_legged(height)
        points = self._gait.track[0] if self._gait and self._gait.track.size else self._tree.points
        is_measured = is_long or (unit_type.locomotion != "LEGS" and unit_type.posed_size[0])
        unit_type.body_length = float(np.ptp(points[:, 0])) / height if is_measured else 0
        is_a_boat = not self._says("swimmer") and not self._gait_words & {"swim", "swimming"}
        unit_type.boat_turning_radius = BOAT_TURNING_RADIUS * is_a_boat
        if not unit_type.is_property_set("turret_turn_rate"):
            self._store_turret(unit_type, has_a_neck=is_long or unit_type.locomotion in ("AIR", "WATER"))

    def _store_turret(self, unit_type: UnitTypeProperties, has_a_neck: bool) -> None:
        is_a_machine = not self._says("legs") and not self._is_a_character
        if is_a_machine or self._words & TURRET_WORDS:
            turret = find_turret(self._tree, by_shape=unit_type.locomotion != "AIR" and is_a_machine)
            is_hand_held = turret and turret.is_a_bare_gun and unit_type.locomotion == "LEGS" and self._gait
            if turret and not is_hand_held:
                unit_type.turret_turn_rate, unit_type.turret_elevation = TURRET_RATE, ELEVATION
                if turret.is_a_bare_gun and 0 < len(self._wheels) <= 2:
                    unit_type.turret_arc = CARRIAGE_ARC
                if not unit_type.is_property_set("attack"):
                    unit_type.attack = "RANGED"
                return
        if has_a_neck and "head" in self._words and find_head(self._tree):
            unit_type.turret_turn_rate, unit_type.turret_arc = HEAD_RATE, HEAD_ARC

    @cached_property
    def _tree(self) -> PieceTree:
        return PieceTree(self._parts, self._frame)

    @cached_property
    def _wheels(self) -> list[Wheel]:
        if self._is_a_character and not self._words & WHEEL_WORDS:
            return []
        found = find_wheels(self._tree)
        return found if _are_enough(found) else []

    @property
    def _is_squat(self) -> bool:
        extents = np.ptp(self._tree.points, axis=0) if len(self._tree.points) else np.zeros(3)
        return bool(extents[:2].max() > SQUAT * extents[2])

    def _says(self, meaning: str) -> bool:
        return bool(self._words & WORDS[meaning])

    def _by_name(self) -> str | None:
        """What the names say of a model that has no planted foot. They outweigh an aircraft's wheels."""
        if self._says("aircraft"):
            return "AIR"
        if self._says("legs") or self._wheels:
            return None
        if self._says("boat") or self._says("swimmer"):
            return "WATER"
        return "AIR" if self._says("wings") else None

    def _by_shape(self) -> str:
        if self._gait and _flaps(self._gait):
            return "AIR"
        if self.has_legs:
            return "LEGS"
        if self._says("wheeled") and self._is_squat:
            return "WHEELS"
        is_rigid = not self._gait and not any(part.obj.pose for part in self._parts)
        if self._says("tracked") or is_rigid:
            return "TRACKS" if self._is_squat else "LEGS"
        return "TRACKS" if self._words & TURRET_WORDS and self._is_squat else "LEGS"

    def _is_long_legged(self, height: float) -> bool:
        """Whether it stands on forefeet and hind feet, or lies along the ground as a snake does."""
        gait = self._gait
        if not gait or not gait.track.size:
            return self.has_legs and self._stands_long(height)
        z, x = gait.track[..., 2], gait.track[..., 0]
        touches = z.min(axis=0) < np.median(z.min(axis=1)) + 3 * TOUCHING * height
        swing = np.ptp(x[:, touches], axis=0)
        feet = x[:, touches].mean(axis=0)[swing >= swing.max() / 2]  # a tail that drags takes no steps
        return gait.is_serpentine or bool(
            np.ptp(feet) > FOUR_FOOTED * height and np.ptp(x[0]) > STOOPED * height
        )

    def _stands_long(self, height: float) -> bool:
        points = self._tree.points
        soles = points[points[:, 2] < points[:, 2].min(initial=np.inf) + 3 * TOUCHING * height, 0]
        return bool(len(soles) and np.ptp(soles) > 1.5 * FOUR_FOOTED * height)


def _are_enough(wheels: list[Wheel]) -> bool:
    """One round thing makes a vehicle only if it is called a wheel."""
    return len(wheels) > 1 or any(wheel.piece.words & WHEEL_WORDS for wheel in wheels)


def _flaps(gait: ClipMotion) -> bool:
    """Whether the outermost points on both sides rise and fall together, and further than they swing."""
    if not gait.track.size or gait.is_serpentine:
        return False
    across = gait.track[..., 1].mean(axis=0)
    left, right = gait.track[:, across.argmax()], gait.track[:, across.argmin()]
    swing, _, beat = np.minimum(np.ptp(left, axis=0), np.ptp(right, axis=0))
    is_in_step = np.dot(left[:, 2] - left[:, 2].mean(), right[:, 2] - right[:, 2].mean()) > 0
    hop = np.ptp(gait.track[:, np.abs(across).argmin(), 2])
    return bool(is_in_step and beat > max(FLAPPING * np.ptp(across) / 2, swing, 2 * hop))
