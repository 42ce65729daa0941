"""An untagged castle for units 1.8 m tall. A road along X passes a bridge and a gate, and ends in a hall."""

import bpy

WALKWAY, DECK = 5.0, 3.5  # heights
_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def block(xs, ys, zs, rise=0.0):
    """The corners of a box, whose top is higher by `rise` at its second y."""
    return [(x, y, z + rise * (y == ys[1] and z == zs[1])) for x in xs for y in ys for z in zs]


def solid(name, *blocks, colour=(0.55, 0.53, 0.5)):
    mesh = bpy.data.meshes.new(name)
    faces = [[8 * index + corner for corner in face] for index in range(len(blocks)) for face in _FACES]
    mesh.from_pydata([corner for each in blocks for corner in each], [], faces)
    mesh.materials.append(bpy.data.materials.new("Paint"))
    mesh.materials[0].diffuse_color = *colour, 1
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def steps(xs, foot, head, height, count):
    """A flight along Y, as a box for each step."""
    tread = (head - foot) / count
    spans = (sorted((foot + tread * index, foot + tread * (index + 1))) for index in range(count))
    return [block(xs, ys, (0, height * (index + 1) / count)) for index, ys in enumerate(spans)]


def castle():
    """Returns the objects that are ground, and those that are in the way."""
    merlons = [
        block(xs, (y, y + 1), (WALKWAY, WALKWAY + 0.9))
        for xs in ((-3, -2.6), (2.6, 3))
        for y in range(-19, 19, 2)
    ]
    gate = [block((-3, 3), ys, (0, WALKWAY)) for ys in ((-20, -3), (3, 20))]
    wood, roof = (
        (0.4, 0.25, 0.12),
        [block((14, 34), (-9, 0), (4, 4.2), 3), block((14, 34), (0, 9), (4, 7.2), -3)],
    )
    hall = [block((14, 34), ys, (0, 4)) for ys in ((-9, -8.5), (8.5, 9))]
    hall += [block((14, 14.5), ys, (0, 4)) for ys in ((-8.5, -2.5), (2.5, 8.5))]
    ground = [
        solid("Field", block((-60, 45), (-45, 45), (-1, 0)), colour=(0.2, 0.4, 0.12)),
        solid("Road", block((-60, 14), (-2.5, 2.5), (0, 0.03)), colour=(0.6, 0.5, 0.3)),
        solid("Gate Wall", *gate, block((-3, 3), (-3, 3), (3.6, WALKWAY)), *merlons),
        solid("South Stairs", *steps((-2.6, 2.6), -30, -20, WALKWAY, 25)),
        solid("North Ramp", block((-2.6, 2.6), (20, 31), (0, WALKWAY), -WALKWAY + 0.01)),
        solid(
            "Bridge",
            block((-23, -17), (-14, -5), (0, 0.01), DECK - 0.01),
            block((-23, -17), (-5, 5), (DECK - 0.4, DECK)),
            block((-23, -17), (5, 14), (0, DECK), -DECK + 0.01),
            colour=wood,
        ),
        solid("Hall", *hall, block((33.5, 34), (-8.5, 8.5), (0, 4)), *roof, colour=(0.5, 0.2, 0.15)),
    ]
    walls = [block((3, 40), ys, (0, 4)) for ys in ((-20, -19), (19, 20))]
    obstacles = [
        solid("Curtain Wall", *walls, block((39, 40), (-19, 19), (0, 4))),
        solid("Tower", block((37, 43), (17, 23), (0, 11))),
        solid("Crate", block((8, 9), (10, 11), (0, 1)), colour=wood),
    ]
    return ground, obstacles
