"""Models and animates a horse and a hawk. Both face -Y."""

import cmath
import math
from collections.abc import Callable

from bpy.types import Action, Armature
from mathutils import Euler, Vector

from .actions import Channels, keyed_action
from .gaits import FPS
from .model import MeshBuilder, placement
from .skeleton import SIDES, BoneSpec

TROT_SPEED, TROT_FRAMES, HOOF_LIFT = 2.4, 20, 0.2
DIP = 0.07  # of the body in a trot, which lets the legs reach
WING_BEAT_FRAMES, GRAZING_FRAMES = 22, 90
# By leg: where it hangs, which way its middle joint bends, and its phase. Diagonal pairs step together.
_LEGS = {
    f"{end}.{side}": (0.17 * sign, y, bend, 0.5 * ((sign > 0) == (bend > 0)))
    for end, y, bend in (("fore", -0.5, -1), ("hind", 0.55, 1))
    for side, sign in SIDES.items()
}
_HIP, _KNEE, _FETLOCK, _BEND = 1.1, 0.6, 0.12, 0.08

Angles = dict[str, tuple[float, float, float]]  # by bone: XYZ Euler angles about the armature's axes


def _bone(parent: str | None, head: tuple[float, ...], tail: tuple[float, ...]) -> BoneSpec:
    return BoneSpec(parent, Vector(head), Vector(tail))


def _horse_bones() -> dict[str, BoneSpec]:
    bones = {
        "body": _bone(None, (0, 0, 1.2), (0, 0.5, 1.2)),
        "neck": _bone("body", (0, -0.55, 1.3), (0, -0.9, 1.85)),
        "head": _bone("neck", (0, -0.9, 1.85), (0, -1.3, 1.6)),
        "tail": _bone("body", (0, 0.78, 1.38), (0, 1.05, 0.8)),
    }
    for leg, (x, y, bend, _) in _LEGS.items():
        hip, knee, fetlock = (x, y, _HIP), (x, y + bend * _BEND, _KNEE), (x, y, _FETLOCK)
        bones[f"upper_{leg}"] = _bone("body", hip, knee)
        bones[f"lower_{leg}"] = _bone(f"upper_{leg}", knee, fetlock)
        bones[f"hoof_{leg}"] = _bone(f"lower_{leg}", fetlock, (x, y - 0.1, 0.02))
    return bones


def _hawk_bones() -> dict[str, BoneSpec]:
    bones = {"body": _bone(None, (0, 0, 0.2), (0, 0.3, 0.2))}
    for side, sign in SIDES.items():
        shoulder, wrist, tip = ((x * sign, -0.1, 0.25) for x in (0.08, 0.5, 1.0))
        bones[f"wing.{side}"] = _bone("body", shoulder, wrist)
        bones[f"wing_tip.{side}"] = _bone(f"wing.{side}", wrist, tip)
    return bones


HORSE_BONES, HAWK_BONES = _horse_bones(), _hawk_bones()


def horse(team: str) -> MeshBuilder:
    model = MeshBuilder("Horse")
    with model.bound_to("body"), model.placed(placement((0, 0.8, 1.2), (90, 0, 0))):
        model.lathe("Bark", [(0, 0.18), (0.2, 0.33), (0.8, 0.3), (1.35, 0.34), (1.58, 0.2)])
        model.lathe(team, [(0.5, 0.34), (1.1, 0.35)])
    with model.bound_to("neck"):
        model.rod("Bark", (0, -0.52, 1.25), (0, -0.92, 1.88), (0.24, 0.13))
        model.rod("Charcoal", (0, -0.4, 1.45), (0, -0.82, 1.98), (0.07, 0.07), sides=4)
    with model.bound_to("head"):
        model.rod("Bark", (0, -0.85, 1.9), (0, -1.22, 1.66), (0.16, 0.11))
        model.rod("Plaster", (0, -1.21, 1.67), (0, -1.33, 1.59), (0.11, 0.09))
        for x in (-0.08, 0.08):
            model.rod("Bark", (x, -0.88, 1.98), (x, -0.87, 2.16), (0.05, 0.01), sides=4)
    with model.bound_to("tail"):
        model.rod("Charcoal", (0, 0.76, 1.38), (0, 1.05, 0.75), (0.05, 0.12), sides=5)
    for leg, (x, y, *_) in _LEGS.items():
        for part, radii in (("upper", (0.14, 0.07)), ("lower", (0.07, 0.055))):
            bone = HORSE_BONES[f"{part}_{leg}"]
            with model.bound_to(f"{part}_{leg}"):
                model.rod("Bark", bone.head, bone.tail, radii, sides=5)
        with model.bound_to(f"hoof_{leg}"):
            model.rod("Charcoal", (x, y, _FETLOCK + 0.02), (x, y, 0), (0.065, 0.09), sides=5)
    return model


def hawk(team: str) -> MeshBuilder:
    model = MeshBuilder("Hawk")
    with model.bound_to("body"):
        with model.placed(placement((0, 0.3, 0.18), (90, 0, 0))):
            model.lathe("Leather", [(0, 0.06), (0.35, 0.18), (0.6, 0.13)], sides=6)
            model.lathe("Plaster", [(0.58, 0.13), (0.72, 0.12), (0.8, 0.06)], sides=6)
            model.lathe("Gold", [(0.79, 0.06), (0.93, 0.005)], sides=4)
        _feathers(model, team, [(-0.06, 0.25), (0.06, 0.25), (0.22, 0.62), (-0.22, 0.62)], 0.18)
    for side, sign in SIDES.items():
        for bone, colour, outline in (
            ("wing", "Leather", [(0.08, -0.22), (0.5, -0.3), (0.5, 0.12), (0.08, 0.18)]),
            ("wing_tip", team, [(0.5, -0.3), (1.0, -0.1), (0.9, 0.1), (0.5, 0.12)]),
        ):
            with model.bound_to(f"{bone}.{side}"):
                _feathers(model, colour, [(x * sign, y) for x, y in outline][::sign], 0.25)
    return model


def horse_actions(armature: Armature) -> dict[str, Action]:
    trot = _channels(armature, _trot, TROT_FRAMES)
    into_body = armature.bones["body"].matrix_local.to_quaternion().inverted()
    trot["body", "location"] = [into_body @ Vector((0, 0, -_dip(t))) for t in _times(TROT_FRAMES)]
    idle = _channels(armature, _grazing, GRAZING_FRAMES)
    return {
        "idle": keyed_action("Horse Idle", armature, idle),
        "walk": keyed_action("Horse Trot", armature, trot),
    }


def hawk_actions(armature: Armature) -> dict[str, Action]:
    flight = keyed_action("Hawk Flying", armature, _channels(armature, _wing_beat, WING_BEAT_FRAMES))
    return {"idle": flight, "walk": flight}


def _feathers(model: MeshBuilder, colour: str, outline: list[tuple[float, float]], z: float) -> None:
    model.loft(colour, [[(x, y, z + side) for x, y in outline] for side in (-0.015, 0.015)])


def _times(frames: int) -> list[float]:
    return [frame / frames for frame in range(frames + 1)]


def _channels(armature: Armature, pose: Callable[[float], Angles], frames: int) -> Channels:
    channels: Channels = {}
    for time in _times(frames):
        for name, angles in pose(time).items():
            rest = armature.bones[name].matrix_local.to_quaternion()
            turn = rest.inverted() @ Euler(angles).to_quaternion() @ rest
            channels.setdefault((name, "rotation_quaternion"), []).append(turn)
    return channels


def _dip(time: float) -> float:
    return DIP * (0.75 + 0.25 * math.cos(2 * math.tau * time))


def _trot(time: float) -> Angles:
    """A hoof is planted for half of the cycle, and moves back at the speed of the gait meanwhile."""
    reach, nod = TROT_SPEED * TROT_FRAMES / FPS / 4, 0.06 * math.sin(2 * math.tau * time)
    angles: Angles = {"neck": (0.1 + nod, 0, 0), "tail": (0.5 + 2 * nod, 0, 0)}
    for leg, (_, _, bend, phase) in _LEGS.items():
        cycle = (time + phase) % 1
        lift = HOOF_LIFT * max(-math.sin(math.tau * cycle), 0)
        fetlock = complex(reach * (1 - abs(4 * cycle - 2)), _FETLOCK + lift - _HIP + _dip(time))
        upper, lower = _leg_angles(fetlock, bend)
        angles |= {f"upper_{leg}": (upper, 0, 0), f"lower_{leg}": (lower - upper, 0, 0)}
        angles[f"hoof_{leg}"] = 3 * lift - lower, 0, 0
    return angles


def _leg_angles(fetlock: complex, bend: int) -> tuple[float, float]:
    """Two-bone IK in the YZ plane, from the hip: how far each bone turns from its rest, about X."""
    upper, lower = complex(bend * _BEND, _KNEE - _HIP), complex(-bend * _BEND, _FETLOCK - _KNEE)
    cosine = (abs(upper) ** 2 + abs(fetlock) ** 2 - abs(lower) ** 2) / (2 * abs(upper) * abs(fetlock))
    knee = cmath.rect(abs(upper), cmath.phase(fetlock) + bend * math.acos(min(cosine, 1)))
    return cmath.phase(knee / upper), cmath.phase((fetlock - knee) / lower)


def _grazing(time: float) -> Angles:
    bow = (1 - math.cos(math.tau * time)) / 2
    return {"neck": (0.7 * bow, 0, 0), "tail": (0, 0.3 * math.sin(2 * math.tau * time), 0)}


def _wing_beat(time: float) -> Angles:
    """The tips lag behind the shoulders."""
    return {
        f"{bone}.{side}": (0, sign * swing * math.sin(math.tau * time - lag), 0)
        for bone, swing, lag in (("wing", 0.55, 0), ("wing_tip", 0.45, 1.1))
        for side, sign in SIDES.items()
    }
