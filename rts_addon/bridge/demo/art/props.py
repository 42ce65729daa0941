"""Models trees, resources and rocks. Each reaches below its origin, to sit well on a slope."""

from random import Random

from mathutils import Vector

from .model import MeshBuilder, placement


def pine(needles: str = "Needles") -> MeshBuilder:
    model = MeshBuilder("Pine")
    model.lathe("Bark", [(-0.3, 0.34), (1.6, 0.19)], sides=5)
    for tier, (base, radius) in enumerate(((1.45, 1.35), (2.35, 1.05), (3.2, 0.72))):
        with model.placed(placement((0, 0, base), (0, 0, 25 * tier))):
            model.lathe(needles, [(0, radius), (1.65, 0.02)], sides=7)
    return model


def oak(random: Random, leaves: str = "Leaves", detail: int = 2) -> MeshBuilder:
    model = MeshBuilder("Oak")
    model.lathe("Bark", [(-0.2, 0.4), (0.25, 0.27), (2.3, 0.19)], sides=6)
    model.rod("Bark", (0, 0, 1.4), (0.8, 0.1, 2.3), (0.13, 0.08), sides=5)
    model.lump(leaves, (0, 0, 3.0), (1.2, 1.2, 1.0), random, detail)
    for centre in ((0.85, 0.1, 2.55), (-0.6, 0.65, 2.7), (-0.4, -0.7, 2.6), (0.2, -0.1, 3.6)):
        model.lump(f"{leaves} Light", centre, (0.75, 0.75, 0.62), random)
    return model


def stump() -> MeshBuilder:
    model = MeshBuilder("Stump")
    model.lathe("Bark", [(-0.2, 0.42), (0.3, 0.29)], sides=6)
    model.lathe("Cut Wood", [(0.28, 0.23), (0.33, 0.23)], sides=6)
    return model


def shrub(random: Random) -> MeshBuilder:
    model = MeshBuilder("Shrub")
    model.lump("Leaves", (0, 0, 0.35), (0.9, 0.8, 0.7), random)
    model.lump("Leaves Light", (0.7, -0.3, 0.2), (0.6, 0.55, 0.5), random)
    return model


def bush(random: Random) -> MeshBuilder:
    model = MeshBuilder("Berry Bush")
    for centre, radius in (((0, 0.1, 0.5), 0.6), ((0.42, -0.2, 0.3), 0.42), ((-0.42, -0.15, 0.3), 0.44)):
        model.lump("Needles", centre, (radius,) * 3, random, detail=2)
        for berry in range(7):
            outwards = placement(degrees=(20 + 9 * berry, 0, 137.5 * berry)) @ Vector((0, 0, radius))
            with model.placed(placement(Vector(centre) + outwards)):
                model.lathe("Berry", [(-0.11, 0.04), (0, 0.13), (0.11, 0.04)], sides=4)
    return model


def mineral(random: Random) -> MeshBuilder:
    model = MeshBuilder("Mineral")
    model.lump("Stone Dark", (0, 0, 0.12), (0.95, 0.85, 0.55), random)
    model.lump("Stone Dark", (0.55, -0.35, 0.1), (0.45, 0.45, 0.4), random)
    crystals = ((6, 0, 1.6), (30, 20, 1.3), (34, 140, 1.2), (32, 255, 1.4), (55, 320, 1.1), (57, 85, 1.1))
    for tilt, turn, length in crystals:
        with model.placed(placement(degrees=(tilt, 0, turn))):
            model.lathe("Crystal", [(0.2, 0.15), (length - 0.3, 0.25), (length, 0.01)], sides=5)
    return model


def log() -> MeshBuilder:
    model = MeshBuilder("Log")
    model.rod("Bark", (-0.6, 0, 0.16), (0.6, 0, 0.16), (0.21, 0.19), sides=7)
    model.rod("Cut Wood", (-0.61, 0, 0.16), (0.61, 0, 0.16), (0.16, 0.14), sides=7)
    model.rod("Bark", (0.1, 0, 0.2), (0.25, 0.12, 0.48), (0.07, 0.05), sides=5)
    return model


def rock(random: Random) -> MeshBuilder:
    model = MeshBuilder("Rock")
    model.lump("Stone", (0, 0, 0.35), (1.0, 0.85, 0.9), random)
    model.lump("Stone Dark", (0.75, -0.3, 0.12), (0.55, 0.5, 0.5), random)
    model.lump("Stone", (-0.65, -0.45, 0.05), (0.4, 0.38, 0.33), random)
    return model
