"""Defines the characters' clips as key poses, which are eased into one pose a frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from . import gaits
from .pose import Pose, blend
from .skeleton import LOAD_GROWTH


@dataclass(frozen=True)
class DemoClip:
    """A generated animation clip, with the frame at which its blow lands."""

    poses: list[Pose]  # one a frame; a loop ends with its first
    hit_frame: int | None = None


def smooth(share: float) -> float:
    return share * share * (3 - 2 * share)


def speed_up(share: float) -> float:
    return share * share


def slow_down(share: float) -> float:
    return share * (2 - share)


class KeyPose(NamedTuple):
    """A pose at a frame of a clip, and the easing that leads to it."""

    frame: int
    pose: Pose
    ease: Callable[[float], float] = smooth  # on the way to this key


STAND = Pose()
BRACED = Pose(shift=(0, 0, -0.07), left_foot=(0.21, 0.17, 0), right_foot=(-0.21, -0.15, 0))


def all_clips() -> dict[str, DemoClip]:
    return {
        "idle": _idle(),
        "walk": DemoClip(gaits.walk()),
        "run": DemoClip(gaits.run()),
        "carry": DemoClip(gaits.carry()),
        "chop": _chop(),
        "mine": _mine(),
        "harvest": _harvest(),
        "gather": _gather(),
        "build": _build(),
        "attack": _attack(),
        "shoot": _shoot(),
        "skill": _skill(),
        "cast": _cast(),
        "hit": _hit(),
        "stunned": _stunned(),
        "death": _death(),
    }


def _keyed(first: Pose, *keys: KeyPose, hit_frame: int | None = None) -> DemoClip:
    poses = [first]
    for start, end in pairwise((KeyPose(0, first), *keys)):
        frames = end.frame - start.frame
        poses += [blend(start.pose, end.pose, end.ease(step / frames)) for step in range(1, frames + 1)]
    return DemoClip(poses, hit_frame)


def _idle() -> DemoClip:
    breath = Pose(shift=(0.015, 0, -0.04), chest=(4, -1, 3), head=(-2, 0, 14), tool=(30, 0, 0))
    other_way = breath._replace(shift=(-0.015, 0, -0.04), chest=(4, 1, -3), head=(-2, 0, -14))
    return _keyed(STAND, KeyPose(18, breath), KeyPose(36, STAND), KeyPose(54, other_way), KeyPose(72, STAND))


def _chop() -> DemoClip:
    """A level, two-handed swing from the right, into a trunk."""
    ready = BRACED._replace(two_handed=1, right_hand=(-0.06, 0.38, 1.02), tool=(35, -25, 90))
    wound = ready._replace(
        shift=(-0.05, -0.08, -0.06), hips=(0, 0, -25), chest=(-12, 0, -55), head=(0, 0, 60),
        right_hand=(-0.2, 0.32, 1.42), tool=(58, -90, 90),
    )  # fmt: skip
    struck = ready._replace(
        shift=(0.03, 0.08, -0.13), hips=(4, 0, 10), chest=(10, 0, 8), head=(-6, 0, -15),
        right_hand=(-0.06, 0.47, 1.08), tool=(16, -22, 90),
    )  # fmt: skip
    sunk = struck._replace(shift=(0.05, 0.1, -0.15), chest=(14, 0, 20), tool=(18, -40, 90))
    keys = KeyPose(10, wound), KeyPose(14, struck, speed_up), KeyPose(17, sunk, slow_down), KeyPose(26, ready)
    return _keyed(ready, *keys, hit_frame=14)


def _mine() -> DemoClip:
    """The pick, from behind the head down to the ground."""
    ready = BRACED._replace(two_handed=1, chest=(10, 0, 0), right_hand=(-0.04, 0.42, 1.05), tool=(40, 0, 170))
    raised = ready._replace(
        shift=(0, -0.07, -0.04), hips=(-6, 0, 0), chest=(-20, 0, -8), head=(8, 0, 0),
        right_hand=(-0.14, 0.27, 1.7), tool=(125, 18, 170),
    )  # fmt: skip
    struck = ready._replace(
        shift=(0, 0, -0.17), hips=(14, 0, 0), chest=(26, 0, 0), head=(-18, 0, 0),
        right_hand=(-0.04, 0.48, 1.2), tool=(28, 0, 170),
    )  # fmt: skip
    rebound = struck._replace(shift=(0, 0, -0.21), chest=(30, 0, 0), tool=(46, 0, 170))
    keys = (
        KeyPose(12, raised),
        KeyPose(16, struck, speed_up),
        KeyPose(19, rebound, slow_down),
        KeyPose(28, ready),
    )
    return _keyed(ready, *keys, hit_frame=16)


def _harvest() -> DemoClip:
    """Reach into the bush, tug a berry free and drop it in the basket."""
    ready = BRACED._replace(
        chest=(8, 0, 0), head=(10, 0, 0), left_hand=(0.22, 0.38, 0.98), right_hand=(-0.4, 0.3, 1.1),
        tool_size=0.1, load_size=0.75 * LOAD_GROWTH,
    )  # fmt: skip
    drawn = ready._replace(chest=(0, 0, -15), head=(5, 0, 12), right_hand=(-0.42, 0.3, 1.12))
    reaching = ready._replace(
        shift=(0, 0.16, -0.13), hips=(14, 0, 14), chest=(20, 0, 32), head=(-12, 0, -28),
        right_hand=(-0.6, 0.5, 1.45),
    )  # fmt: skip
    tugged = ready._replace(
        shift=(0, -0.08, -0.07), chest=(-14, 0, -22), head=(0, 0, 10), right_hand=(-0.62, 0.14, 1.7)
    )
    stowed = ready._replace(chest=(10, 0, 14), head=(24, 0, 8), right_hand=(-0.08, 0.4, 1.38))
    keys = (
        KeyPose(4, drawn),
        KeyPose(10, reaching),
        KeyPose(12, reaching),
        KeyPose(16, tugged, slow_down),
        KeyPose(22, stowed),
    )
    return _keyed(ready, *keys, KeyPose(27, ready), hit_frame=12)


def _gather() -> DemoClip:
    """Stoop, take hold with both hands and heave."""
    ready = STAND._replace(tool_size=0.1)
    looking = ready._replace(
        chest=(-5, 0, 0), head=(22, 0, 0), left_hand=(0.48, 0.2, 0.85), right_hand=(-0.48, 0.2, 0.85)
    )
    stooped = ready._replace(
        shift=(0, -0.14, -0.33), hips=(38, 0, 0), chest=(32, 0, 0), head=(-25, 0, 0),
        left_hand=(0.22, 0.52, 1.08), right_hand=(-0.22, 0.52, 1.08),
    )  # fmt: skip
    heaved = ready._replace(chest=(-12, 0, 0), left_hand=(0.27, 0.44, 1.1), right_hand=(-0.27, 0.44, 1.1))
    keys = (
        KeyPose(3, looking),
        KeyPose(11, stooped),
        KeyPose(13, stooped),
        KeyPose(21, heaved),
        KeyPose(27, ready),
    )
    return _keyed(ready, *keys, hit_frame=12)


def _build() -> DemoClip:
    """Hammering, with the other hand on the work."""
    ready = BRACED._replace(
        chest=(12, 0, 0), left_hand=(0.24, 0.5, 1.2), right_hand=(-0.36, 0.36, 1.15), tool=(70, 0, 0)
    )
    raised = ready._replace(
        chest=(-4, 0, -18), head=(8, 0, 16), right_hand=(-0.48, 0.14, 1.68), tool=(140, 5, 0)
    )
    struck = ready._replace(
        shift=(0, 0.06, -0.14), chest=(22, 0, 12), head=(-8, 0, -10),
        right_hand=(-0.3, 0.5, 1.25), tool=(42, 0, 0)
    )  # fmt: skip
    return _keyed(
        ready, KeyPose(9, raised), KeyPose(12, struck, speed_up), KeyPose(20, ready, slow_down), hit_frame=12
    )


def _shoot() -> DemoClip:
    """Side on, with the bow at arm's length: draw, hold and let fly."""
    nocked = BRACED._replace(
        hips=(0, 0, 20), chest=(4, 0, 20), head=(4, 0, -35),
        left_hand=(-0.08, 0.36, 1.12), right_hand=(-0.5, 0.4, 1.08), tool=(70, -40, 0),
    )  # fmt: skip
    drawn = nocked._replace(
        shift=(0, -0.05, -0.08), chest=(-5, 8, 40), head=(-4, 0, -58),
        left_hand=(0.12, 0.26, 1.38), right_hand=(-0.8, 0.28, 1.33), tool=(92, -60, 0),
    )  # fmt: skip
    loosed = drawn._replace(shift=(0, -0.09, -0.07), left_hand=(0.62, 0.14, 1.45), tool=(80, -60, 0))
    keys = (
        KeyPose(9, drawn),
        KeyPose(14, drawn),
        KeyPose(16, loosed, slow_down),
        KeyPose(19, loosed),
        KeyPose(27, nocked),
    )
    return _keyed(nocked, *keys, hit_frame=14)


def _cast() -> DemoClip:
    """Gather, raise both arms to the sky, and point the staff."""
    gathered = STAND._replace(
        shift=(0, -0.04, -0.2), chest=(22, 0, 0), head=(14, 0, 0),
        left_hand=(0.12, 0.34, 1.05), right_hand=(-0.2, 0.36, 1.05), tool=(70, 0, 0),
    )  # fmt: skip
    raised = STAND._replace(
        chest=(-16, 0, 0), head=(-22, 0, 0),
        left_hand=(0.56, 0.22, 1.68), right_hand=(-0.56, 0.16, 1.74), tool=(45, -20, 0),
    )  # fmt: skip
    pointed = STAND._replace(
        shift=(0, 0.1, -0.12), chest=(14, 0, 20), head=(-10, 0, -18),
        left_hand=(0.6, 0.2, 0.95), right_hand=(-0.46, 0.52, 1.4), tool=(15, -20, 0),
    )  # fmt: skip
    keys = (
        KeyPose(5, gathered),
        KeyPose(12, raised),
        KeyPose(15, raised),
        KeyPose(18, pointed, speed_up),
        KeyPose(22, pointed),
    )
    return _keyed(STAND, *keys, KeyPose(29, STAND), hit_frame=18)


def _attack() -> DemoClip:
    """A one-handed slash from over the shoulder, with a lunge."""
    guard = BRACED._replace(left_hand=(0.26, 0.34, 1.05), right_hand=(-0.42, 0.28, 0.98), tool=(60, 0, 0))
    wound = guard._replace(
        shift=(0, -0.1, -0.07), hips=(0, 0, -18), chest=(-12, 0, -35), head=(8, 0, 42),
        right_hand=(-0.52, 0.08, 1.72), tool=(150, 10, 0),
    )  # fmt: skip
    swinging = guard._replace(
        shift=(0, 0.06, -0.07), right_hand=(-0.48, 0.42, 1.58), tool=(100, 0, 0), left_foot=(0.21, 0.34, 0.1)
    )
    struck = guard._replace(
        shift=(0, 0.2, -0.17), hips=(6, 0, 12), chest=(14, 0, 20), head=(-12, 0, -26),
        left_hand=(0.48, 0.05, 0.9), right_hand=(-0.38, 0.56, 1.25), tool=(28, -18, 20),
        left_foot=(0.21, 0.48, 0),
    )  # fmt: skip
    through = struck._replace(chest=(24, 0, 40), right_hand=(-0.12, 0.44, 0.98), tool=(-5, 30, 40))
    stepping_back = blend(through, guard, 0.5)._replace(left_foot=(0.21, 0.32, 0.08))
    strike = (
        KeyPose(7, wound),
        KeyPose(10, swinging, speed_up),
        KeyPose(11, struck),
        KeyPose(14, through, slow_down),
    )
    return _keyed(
        guard, *strike, KeyPose(18, stepping_back, speed_up), KeyPose(22, guard, slow_down), hit_frame=11
    )


def _skill() -> DemoClip:
    """Leap high and smash the ground."""
    crouched = STAND._replace(
        shift=(0, -0.08, -0.3), hips=(18, 0, 0), chest=(20, 0, 0), head=(-28, 0, 0),
        left_hand=(0.48, -0.2, 0.8), right_hand=(-0.48, -0.2, 0.8), tool=(30, -25, 0),
    )  # fmt: skip
    springing = STAND._replace(left_hand=(0.42, 0.4, 1.3), right_hand=(-0.42, 0.4, 1.3), tool=(90, 0, 0))
    aloft = Pose(
        shift=(0, 0, 0.85), hips=(-12, 0, 0), chest=(-20, 0, 0), head=(15, 0, 0),
        left_hand=(0.5, 0.28, 1.68), right_hand=(-0.42, 0.08, 1.8), tool=(150, 0, 0),
        left_foot=(0.24, 0.15, 1.2), right_foot=(-0.24, -0.35, 1.1), left_toe=20, right_toe=60,
    )  # fmt: skip
    smashed = STAND._replace(
        shift=(0, 0, -0.3), hips=(22, 0, 0), chest=(28, 0, 12), head=(-30, 0, -10),
        left_hand=(0.58, 0.22, 0.88), right_hand=(-0.25, 0.55, 1.2), tool=(30, 0, 0),
    )  # fmt: skip
    sunk = smashed._replace(shift=(0, 0, -0.37), chest=(32, 0, 12), tool=(44, 0, 0))
    leap = KeyPose(6, crouched), KeyPose(9, springing, speed_up), KeyPose(14, aloft, slow_down)
    landing = KeyPose(19, smashed, speed_up), KeyPose(22, sunk, slow_down), KeyPose(30, STAND)
    return _keyed(STAND, *leap, *landing, hit_frame=19)


def _hit() -> DemoClip:
    flinch = STAND._replace(
        shift=(0, -0.18, -0.1), hips=(-14, 0, 0), chest=(-24, 6, -14), head=(-22, 0, 0),
        left_hand=(0.66, 0.26, 1.1), right_hand=(-0.68, 0.22, 1.05), tool=(40, -45, 0),
    )  # fmt: skip
    return _keyed(STAND, KeyPose(2, flinch, slow_down), KeyPose(8, STAND))


def _stunned() -> DemoClip:
    """The hips, the chest and the head go round in circles, each lagging the one below."""
    frames = 28

    def circle(frame: int, radius: float, lag: float) -> tuple[float, float]:
        angle = math.tau * frame / frames - lag
        return radius * math.sin(angle), radius * math.cos(angle)

    def wobble(frame: int) -> Pose:
        forward, left = circle(frame, 0.12, 0)
        bow, tilt = circle(frame, 22, 0.9)
        head = (*circle(frame, 20, 1.8), 0)
        return Pose(
            shift=(left, forward, -0.18), chest=(12 + bow, tilt, 0), head=head,
            left_hand=(0.3, 0.16, 1.66), right_hand=(-0.62, 0.12, 0.8), tool=(15, -50, 0),
            left_foot=(0.28, 0, 0), right_foot=(-0.28, 0, 0),
        )  # fmt: skip

    return DemoClip([wobble(frame) for frame in range(frames + 1)])


def _death() -> DemoClip:
    reeling = STAND._replace(
        shift=(0, -0.08, -0.04), chest=(-22, 0, 10), head=(-22, 0, 0),
        left_hand=(0.55, 0.28, 1.3), right_hand=(-0.55, 0.28, 1.35), tool=(80, -30, 0),
    )  # fmt: skip
    buckling = reeling._replace(shift=(0, -0.25, -0.24), hips=(-22, 0, 0), chest=(8, 0, 0), head=(15, 0, 0))
    lying = Pose(
        shift=(0, -0.5, -0.55), hips=(-90, 0, 0), head=(16, 0, 15),
        left_hand=(0.66, 0, 0.82), right_hand=(-0.66, -0.04, 0.82), tool=(-5, -90, 0),
        left_foot=(0.28, 0.13, 0.01), right_foot=(-0.24, 0.07, 0.01), left_toe=-70, right_toe=-55,
    )  # fmt: skip
    bounced = lying._replace(
        shift=(0, -0.52, -0.49), chest=(8, 0, 0), head=(28, 0, 5),
        left_foot=(0.28, 0.08, 0.22), right_foot=(-0.24, 0.04, 0.14),
    )  # fmt: skip
    fall = KeyPose(4, reeling, slow_down), KeyPose(10, buckling, speed_up), KeyPose(15, lying, speed_up)
    return _keyed(
        STAND, *fall, KeyPose(18, bounced, slow_down), KeyPose(22, lying, speed_up), KeyPose(26, lying)
    )
