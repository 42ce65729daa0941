"""Models the characters: one body of rigid parts in several outfits. `team` names their cloth's colour."""

from mathutils import Matrix

from .model import MeshBuilder, placement
from .skeleton import BONES, LOAD_GROWTH, SIDES, TOOL_PITCH

STAFF_LIFT = 30  # degrees by which a staff is held more upright than a tool


def worker(team: str) -> MeshBuilder:
    model = _body("Worker", tunic=team, sleeves="Skin", trousers="Wood")
    with model.bound_to("head"):
        model.lathe("Straw", [(1.65, 0.33), (1.67, 0.33), (1.71, 0.2), (1.81, 0.16), (1.83, 0.08)])
        model.lathe(team, [(1.69, 0.225), (1.76, 0.195)])
        model.box("Bark", (0, 0.13, 1.57), (0.34, 0.18, 0.18))
    with model.bound_to("chest"):
        model.box("Plaster", (0, -0.19, 1.07), (0.28, 0.06, 0.3), taper=0.8)
    with model.bound_to("tool"), model.placed(_in_hand()):
        # An axe in front and a pick behind, so that one tool both chops and mines.
        model.rod("Wood", (0, 0, -0.2), (0, 0, 0.72), (0.035, 0.035), sides=5)
        _blade(model, back=(0.05, 0.06), edge=(-0.26, 0.16), z=0.6)
        model.rod("Steel", (0, 0.03, 0.6), (0, 0.34, 0.54), (0.07, 0.01), sides=4)
    shrunk = placement(BONES["load"].head) @ Matrix.Scale(1 / LOAD_GROWTH, 4)
    with model.bound_to("load"), model.placed(shrunk @ placement((0, -0.52, -0.14))):
        model.lathe("Wood", [(0, 0.22), (0.3, 0.32)])
        model.lathe("Cut Wood", [(0.28, 0.28), (0.44, 0.22), (0.52, 0.06), (0.6, 0.12)], sides=6)
    return model


def soldier(team: str) -> MeshBuilder:
    model = _body("Soldier", tunic=team, sleeves="Steel", trousers="Charcoal")
    _shoulder_pads(model, team)
    with model.bound_to("head"):
        _helmet(model, "Steel")
        model.box("Steel", (0, -0.225, 1.58), (0.05, 0.03, 0.14))
        crest = ((-0.17, 1.74), (0.26, 1.58), (0.3, 1.78), (0.1, 1.9), (-0.14, 1.89))
        model.loft(team, [[(x, y, z) for y, z in crest] for x in (-0.06, 0.06)])
    with model.bound_to("chest"):
        model.box("Gold", (0, -0.2, 1.16), (0.13, 0.05, 0.15))
    with model.bound_to("forearm.L"), model.placed(placement((0.47, -0.02, 0.84), (0, 90, -20))):
        model.lathe("Wood", [(0, 0.27), (0.04, 0.27)])
        model.lathe(team, [(0.04, 0.23), (0.08, 0.1)])
        model.lathe("Gold", [(0.07, 0.08), (0.13, 0.03)], sides=6)
    with model.bound_to("tool"), model.placed(_in_hand()):
        model.rod("Leather", (0, 0, -0.16), (0, 0, 0.1), (0.035, 0.03), sides=4)
        model.box("Gold", (0, 0, 0.12), (0.07, 0.28, 0.05))
        diamond = ((0.03, 0), (0, 0.075), (-0.03, 0), (0, -0.075))
        widths = ((0.14, 0.85), (0.66, 1.0), (0.82, 0.05))
        model.loft("Steel", [[(x * width, y * width, z) for x, y in diamond] for z, width in widths])
    return model


def raider(team: str) -> MeshBuilder:
    model = _body("Raider", tunic=team, sleeves="Skin", trousers="Charcoal")
    _shoulder_pads(model, "Charcoal")
    with model.bound_to("head"):
        _helmet(model, team)
        model.rod("Leather", (0, -0.13, 1.47), (0, -0.24, 1.24), (0.16, 0.05), sides=5)
        for x in SIDES.values():
            model.rod("Plaster", (0.17 * x, 0, 1.68), (0.35 * x, 0, 1.75), (0.07, 0.055), sides=5)
            model.rod("Plaster", (0.33 * x, 0, 1.72), (0.37 * x, -0.03, 1.92), (0.055, 0.01), sides=5)
    _club(model)
    return model


def archer(team: str) -> MeshBuilder:
    model = _body("Archer", tunic=team, sleeves="Leather", trousers="Wood")
    with model.bound_to("head"):
        _hood(model, team)
        model.rod("Straw", (0.16, 0, 1.72), (0.3, 0.2, 2.0), (0.06, 0.015), sides=3)
    with model.bound_to("chest"):
        model.rod("Leather", (-0.14, 0.27, 0.9), (0.18, 0.29, 1.42), (0.09, 0.11), sides=5)
        model.rod("Plaster", (0.18, 0.29, 1.42), (0.28, 0.3, 1.58), (0.06, 0.11), sides=4)
    with model.bound_to("tool"), model.placed(_in_hand()):
        for up in (-1, 1):
            model.rod("Wood", (0, -0.02, 0), (0, 0.04, 0.34 * up), (0.055, 0.05), sides=4)
            model.rod("Wood", (0, 0.03, 0.32 * up), (0, 0.26, 0.62 * up), (0.05, 0.03), sides=4)
        model.rod("Plaster", (0, 0.25, -0.6), (0, 0.25, 0.6), (0.014, 0.014), sides=3)
    return model


def healer(team: str) -> MeshBuilder:
    model = _robed("Healer", robe="Plaster", trim=team)
    with model.bound_to("head"):
        model.lathe(team, [(1.65, 0.38), (1.68, 0.38), (1.72, 0.21), (1.95, 0.11)])
        model.rod(team, (0, 0, 1.93), (0, 0.16, 2.16), (0.115, 0.01))
        model.box("Autumn", (0, 0.14, 1.5), (0.42, 0.2, 0.34))
    with model.bound_to("tool"), model.placed(_in_hand(STAFF_LIFT)):
        model.rod("Wood", (0, 0, -0.45), (0, 0, 0.85), (0.035, 0.045), sides=5)
        model.lathe("Magic", [(0.8, 0.02), (0.97, 0.15), (1.2, 0.01)], sides=4)
    return model


def elder(team: str) -> MeshBuilder:
    model = _robed("Elder", robe=team, trim="Gold")
    with model.bound_to("head"):
        model.lathe("Skin", [(1.7, 0.215), (1.79, 0.12)])
        model.box("Plaster", (0, 0.1, 1.57), (0.48, 0.28, 0.2), taper=0.9)
        model.rod("Plaster", (0, -0.13, 1.47), (0, -0.3, 1.02), (0.19, 0.04), sides=5)
    with model.bound_to("tool"), model.placed(_in_hand(STAFF_LIFT)):
        model.rod("Bark", (0, 0, -0.45), (0, 0, 0.9), (0.035, 0.045), sides=5)
        model.box("Gold", (0, 0, 0.98), (0.2, 0.2, 0.24), taper=0.6)
    return model


def ogre(team: str) -> MeshBuilder:
    """Model an ogre as tall as the other characters. Its object is scaled up."""
    model = _body("Ogre", tunic="Skin", sleeves="Skin", trousers=team)
    _shoulder_pads(model, team)
    with model.bound_to("hips"):
        model.lathe(team, [(0.56, 0.38), (0.9, 0.34)], depth=0.85)
    with model.bound_to("chest"), model.placed(placement((0, -0.06, 0))):
        model.lathe("Skin", [(0.86, 0.28), (1.02, 0.37), (1.24, 0.3)], depth=0.85)
    with model.bound_to("head"):
        model.lathe("Skin", [(1.7, 0.215), (1.76, 0.12)])
        model.box(team, (0, 0.02, 1.78), (0.09, 0.38, 0.2), taper=0.7)
        model.box("Skin", (0, -0.12, 1.4), (0.42, 0.3, 0.14))
        for x in SIDES.values():
            model.rod("Plaster", (0.14 * x, -0.25, 1.43), (0.19 * x, -0.3, 1.62), (0.045, 0.01), sides=4)
    _club(model)
    model.face_colours = ["Ogre Skin" if colour == "Skin" else colour for colour in model.face_colours]
    return model


def _robed(name: str, robe: str, trim: str) -> MeshBuilder:
    model = _body(name, tunic=robe, sleeves=robe, trousers=robe)
    with model.bound_to("hips"):
        model.lathe(robe, [(0.42, 0.39), (0.86, 0.27)], depth=0.85)
        model.lathe(trim, [(0.36, 0.42), (0.46, 0.39)], depth=0.85)
    with model.bound_to("chest"):
        model.lathe(trim, [(1.2, 0.42), (1.39, 0.22)], depth=0.68)
    return model


def _hood(model: MeshBuilder, colour: str) -> None:
    _helmet(model, colour)
    model.rod(colour, (0, 0.08, 1.7), (0, 0.4, 1.78), (0.15, 0.01), sides=5)


def _club(model: MeshBuilder) -> None:
    with model.bound_to("tool"), model.placed(_in_hand()):
        model.lathe("Bark", [(-0.18, 0.035), (0.2, 0.045), (0.66, 0.125), (0.76, 0.07)], sides=6)
        for turn in range(0, 360, 90):
            with model.placed(placement((0, 0, 0.6), (0, 0, turn))):
                model.rod("Steel", (0.08, 0, 0), (0.21, 0, 0.02), (0.045, 0.005), sides=3)


def _body(name: str, tunic: str, sleeves: str, trousers: str) -> MeshBuilder:
    model = MeshBuilder(name)
    with model.bound_to("hips"):
        model.lathe(tunic, [(0.66, 0.32), (0.88, 0.26)], depth=0.75)
        model.lathe("Leather", [(0.86, 0.28), (0.96, 0.28)], depth=0.75)
    with model.bound_to("chest"):
        model.lathe(tunic, [(0.9, 0.25), (1.24, 0.33), (1.37, 0.2)], depth=0.68)
    with model.bound_to("head"):
        model.lathe("Skin", [(1.33, 0.14), (1.42, 0.22), (1.7, 0.215)])
        model.box("Skin", (0, -0.215, 1.5), (0.07, 0.07, 0.08), taper=0.6)
        for x in SIDES.values():
            model.box("Charcoal", (0.08 * x, -0.19, 1.565), (0.05, 0.04, 0.07))
    for side in SIDES:
        _arm(model, side, tunic, sleeves)
        _leg(model, side, trousers)
    return model


def _arm(model: MeshBuilder, side: str, upper_colour: str, lower_colour: str) -> None:
    _limb(model, f"upper_arm.{side}", upper_colour, (0.115, 0.09))
    _limb(model, f"forearm.{side}", lower_colour, (0.075, 0.08))
    with model.bound_to(f"forearm.{side}"):
        model.box("Skin", BONES[f"forearm.{side}"].tail, (0.15, 0.17, 0.16))


def _leg(model: MeshBuilder, side: str, trousers: str) -> None:
    _limb(model, f"thigh.{side}", trousers, (0.125, 0.105))
    _limb(model, f"shin.{side}", "Leather", (0.1, 0.085))
    with model.bound_to(f"foot.{side}"):
        model.box("Leather", (BONES[f"foot.{side}"].head.x, -0.05, 0.07), (0.2, 0.33, 0.14), taper=0.8)


def _limb(model: MeshBuilder, name: str, colour: str, radii: tuple[float, float]) -> None:
    """Add a limb a little longer than its bone, so that a bent joint shows no gap."""
    bone = BONES[name]
    with model.bound_to(name):
        model.rod(colour, bone.head - bone.span * 0.12, bone.tail + bone.span * 0.08, radii)


def _shoulder_pads(model: MeshBuilder, colour: str) -> None:
    for side, x in SIDES.items():
        at_shoulder = placement(BONES[f"upper_arm.{side}"].head, (0, 25 * x, 0))
        with model.bound_to(f"upper_arm.{side}"), model.placed(at_shoulder):
            model.lathe(colour, [(-0.04, 0.17), (0.07, 0.15), (0.13, 0.07)], sides=6)


def _helmet(model: MeshBuilder, colour: str) -> None:
    model.lathe(colour, [(1.62, 0.25), (1.73, 0.225), (1.81, 0.1)])
    model.box(colour, (0, 0.12, 1.53), (0.46, 0.24, 0.2), taper=0.92)


def _blade(model: MeshBuilder, back: tuple[float, float], edge: tuple[float, float], z: float) -> None:
    """A wedge between two uprights, each given as (y, half its height)."""
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ends = ((*back, 0.05), (*edge, 0.008))
    model.loft("Steel", [[(x * thick, y, z + up * half) for x, up in corners] for y, half, thick in ends])


def _in_hand(lift: float = 0) -> Matrix:
    """The space of a tool: the grip at the origin, the handle along Z and the edge towards -Y."""
    return placement(BONES["tool"].head, (90 - TOOL_PITCH - lift, 0, 0))
