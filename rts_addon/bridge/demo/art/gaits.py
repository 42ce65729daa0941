"""Generates the Walk, Carry and Run cycles, so that a planted foot moves at exactly the gait's speed."""

import math
from dataclasses import dataclass

from .pose import Pose, Triple
from .skeleton import LOAD_GROWTH

FPS = 24


@dataclass(frozen=True)
class Gait:
    """The parameters of a procedural walk or run cycle."""

    speed: float  # metres a second
    frames: int  # of one cycle, which is two steps
    planted_frames: int  # of each foot
    lift: float  # metres, of the swinging foot
    crouch: float  # metres that the hips are lowered on average
    bounce: float  # metres that they are higher over the planted foot; a runner's are lower


WALK = Gait(speed=1.3, frames=20, planted_frames=11, lift=0.13, crouch=0.055, bounce=0.03)
CARRY = Gait(speed=1.5, frames=18, planted_frames=10, lift=0.11, crouch=0.08, bounce=0.02)
RUN = Gait(speed=3.0, frames=14, planted_frames=5, lift=0.32, crouch=0.11, bounce=-0.03)


def walk() -> list[Pose]:
    return [
        legs._replace(
            chest=(4, 0, 12 * swing),
            head=(-2, 0, -7 * swing),
            left_hand=(0.42, 0.04 - 0.22 * swing, 0.75 - 0.02 * swing),
            right_hand=(-0.42, 0.1 + 0.18 * swing, 0.77 + 0.04 * swing),
            tool=(38 + 12 * swing, 0, 0),
        )
        for legs, swing in _cycle(WALK)
    ]


def carry() -> list[Pose]:
    return [
        legs._replace(
            chest=(-8, 3 * swing, 5 * swing),
            head=(8, -3 * swing, 0),
            left_hand=(0.27, 0.46, 1.04),
            right_hand=(-0.27, 0.46, 1.04),
            tool_size=0.1,
            load_size=LOAD_GROWTH,
        )
        for legs, swing in _cycle(CARRY)
    ]


def run() -> list[Pose]:
    return [
        legs._replace(
            chest=(18, 0, 20 * swing),
            head=(-13, 0, -14 * swing),
            left_hand=(0.4, 0.14 - 0.28 * swing, 0.95 - 0.09 * swing),
            right_hand=(-0.42, 0.17 + 0.24 * swing, 0.96 + 0.09 * swing),
            tool=(62 + 20 * swing, -8, 0),
        )
        for legs, swing in _cycle(RUN)
    ]


def _cycle(gait: Gait) -> list[tuple[Pose, float]]:
    """Returns each frame's legs and hips, and its swing: 1 as the left foot lands, -1 as the right does."""
    cycle = []
    for frame in range(gait.frames + 1):
        swing = math.cos(math.tau * frame / gait.frames)
        over_left_foot = math.tau * (frame - gait.planted_frames / 2) / gait.frames
        rise = gait.bounce * math.cos(2 * over_left_foot) - gait.crouch
        left_foot, left_toe = _foot(gait, frame, 0.15)
        right_foot, right_toe = _foot(gait, frame + gait.frames // 2, -0.15)
        legs = Pose(shift=(0.02 * math.cos(over_left_foot), 0, rise), hips=(0, 0, -6 * swing))
        legs = legs._replace(left_foot=left_foot, left_toe=left_toe)
        cycle.append((legs._replace(right_foot=right_foot, right_toe=right_toe), swing))
    return cycle


def _foot(gait: Gait, frames_since_landing: int, left: float) -> tuple[Triple, float]:
    frame = frames_since_landing % gait.frames
    pace = gait.speed / FPS
    reach = pace * gait.planted_frames / 2
    if frame <= gait.planted_frames:
        return (left, reach - pace * frame, 0), 0
    swing_frames = gait.frames - gait.planted_frames
    share = (frame - gait.planted_frames) / swing_frames
    # Over the ground the foot eases from one footprint to the next, so it leaves and lands at rest.
    stride = pace * gait.frames * (0.75 * share * share * (3 - 2 * share) + 0.25 * share)
    up = gait.lift * math.sin(math.pi * share**0.8)
    return (left, reach - pace * frame + stride, up), 260 * up * (0.75 - share)
