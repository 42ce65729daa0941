"""Models and animates the Caravan: an ox and a covered wagon, on one rig that faces -Y."""

import math

from bpy.types import Action, Armature
from mathutils import Vector

from .actions import Channels, keyed_action
from .gaits import FPS
from .model import MeshBuilder, placement
from .skeleton import BoneSpec

WHEEL_RADIUS, TRACK = 0.5, 0.8
FRAMES, STRIDES = 66, 3  # in one turn of the wheels
SPEED = math.tau * WHEEL_RADIUS * FPS / FRAMES
LEGS = {"fore.L": (0.24, -1.65), "fore.R": (-0.24, -1.65), "hind.R": (-0.24, -0.8), "hind.L": (0.24, -0.8)}
AXLES = {"axle.front": 0.35, "axle.back": 1.55}
_HIP = 0.7
_PIVOTS = {
    "cart": (0, 0.95, WHEEL_RADIUS),
    "ox": (0, -1.2, 0.9),
    "neck": (0, -1.8, 1.05),
    **{name: (0, y, WHEEL_RADIUS) for name, y in AXLES.items()},
    **{name: (x, y, _HIP) for name, (x, y) in LEGS.items()},
}
# All point along +Y, so their axes are the armature's.
BONES = {name: BoneSpec(None, Vector(at), Vector(at) + Vector((0, 0.1, 0))) for name, at in _PIVOTS.items()}


def wagon(team: str) -> MeshBuilder:
    model = MeshBuilder("Caravan")
    _ox(model, team)
    with model.bound_to("cart"):
        model.box("Wood", (0, 0.95, 0.85), (1.25, 2.0, 0.5), taper=1.1)
        hoop = [
            (0.8 * math.cos(a), 1.35 + 0.8 * math.sin(a)) for a in (math.pi * n / 5 for n in range(-1, 7))
        ]
        for band, colour in enumerate(("Plaster", team) * 2 + ("Plaster",)):
            ends = (0.2 + 0.36 * band, 0.56 + 0.36 * band)
            model.loft(colour, [[(x, y, z) for x, z in hoop[::-1]] for y in ends])
        model.rod("Charcoal", (0, 0.18, 1.45), (0, 2.02, 1.45), (0.48, 0.48), sides=7)
        for x in (-0.5, 0.5):
            model.rod("Bark", (x, 0.1, 0.8), (x, -1.55, 1.1), (0.06, 0.05), sides=4)
    for name, y in AXLES.items():
        for x in (-TRACK, TRACK):
            with model.bound_to(name), model.placed(placement((x, y, WHEEL_RADIUS), (0, 90, 0))):
                model.lathe("Bark", [(-0.07, WHEEL_RADIUS), (0.07, WHEEL_RADIUS)], sides=12)
                for turn in (0, 60, 120):
                    with model.placed(placement(degrees=(0, 0, turn))):
                        model.box("Cut Wood", (0, 0, 0), (0.82, 0.1, 0.17 + turn / 6000))
    return model


def wagon_actions(armature: Armature) -> dict[str, Action]:
    return {
        state: keyed_action(f"Caravan {state.title()}", armature, _channels(rolling))
        for state, rolling in (("idle", False), ("walk", True))
    }


def _channels(rolling: bool) -> Channels:
    """Key Euler angles, since a wheel's quaternion would repeat only after two turns."""
    swing = math.asin(SPEED * FRAMES / FPS / STRIDES / 4 / _HIP) * rolling
    channels: Channels = {}
    for frame in range(FRAMES + 1):
        turn = math.tau * frame / FRAMES
        stride = math.sin(STRIDES * turn) * rolling
        angles = {
            "cart": (0, 0.025 * stride, 0),
            "ox": (0, -0.04 * stride, 0),
            "neck": (0.1 * stride, 0, 0.25 * math.sin(turn)),
            **dict.fromkeys(AXLES, (turn * rolling, 0, 0)),
            **{name: (swing * stride * (-1) ** index, 0, 0) for index, name in enumerate(LEGS)},
        }
        for bone, angle in angles.items():
            channels.setdefault((bone, "rotation_euler"), []).append(angle)
    return channels


def _ox(model: MeshBuilder, team: str) -> None:
    with model.bound_to("ox"):
        with model.placed(placement((0, -0.55, 0.95), (90, 0, 0))):
            model.lathe("Leather", [(0, 0.28), (0.2, 0.42), (1.0, 0.48), (1.35, 0.32)])
            model.lathe(team, [(0.35, 0.46), (0.85, 0.5)])
        model.box("Wood", (0, -1.55, 1.36), (1.15, 0.16, 0.16))
    with model.bound_to("neck"):
        model.rod("Leather", (0, -1.8, 1.15), (0, -2.25, 0.98), (0.3, 0.22))
        model.rod("Skin", (0, -2.22, 0.99), (0, -2.4, 0.92), (0.22, 0.18))
        for side in (-1, 1):
            model.rod("Plaster", (0.15 * side, -1.98, 1.28), (0.48 * side, -2.0, 1.36), (0.08, 0.06), sides=5)
            model.rod("Plaster", (0.46 * side, -2.0, 1.33), (0.54 * side, -2.12, 1.62), (0.06, 0.01), sides=5)
    for name, (x, y) in LEGS.items():
        with model.bound_to(name):
            model.rod("Leather", (x, y, _HIP + 0.1), (x, y, 0.12), (0.17, 0.1), sides=5)
            model.rod("Charcoal", (x, y, 0.13), (x, y, 0), (0.11, 0.13), sides=5)
