"""Triangle soups to walk on, and worlds that play on them."""

import numpy as np

from rts_addon.core import Move, Unit, World
from rts_addon.core.navigation.geometry.level import NavigationSettings, Terrain, TerrainMesh
from rts_addon.core.navigation.navigator import Navigator
from rts_addon.core.scenario.scenario import FORMAT, Scenario

RADIUS, HEIGHT = 0.45, 1.8
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def polygon(*corners):
    return np.array([(corners[0], corners[n], corners[n + 1]) for n in range(1, len(corners) - 1)], float)


def quad(x0, x1, y0, y1, z0=0.0, z1=None):
    """It faces up, and rises from z0 to z1 along x."""
    z1 = z0 if z1 is None else z1
    return polygon((x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0))


def box(x0, x1, y0, y1, z0, z1):
    corners = [(x, y, z) for x in (x0, x1) for y in (y0, y1) for z in (z0, z1)]
    return np.concatenate([polygon(*(corners[n] for n in face)) for face in _BOX_FACES])


def sheet(xs, ys, height_of):
    x, y = np.meshgrid(xs, ys)
    points = np.stack([x, y, height_of(x, y)], axis=-1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.concatenate([np.stack(each, axis=2).reshape(-1, 3, 3) for each in ((a, b, c), (a, c, d))])


def turned(triangles, angle):
    """Turn points [..., 3] about the z axis."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(triangles, float) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def terrain_of(*parts):
    """A part is its triangles, or those and a speed factor."""
    parts = [part if isinstance(part, tuple) else (part, 1) for part in parts]
    vertices = np.concatenate([triangles for triangles, _ in parts]).reshape(-1, 3)
    speeds = np.concatenate([np.full(len(triangles), speed) for triangles, speed in parts])
    return Terrain(mesh=TerrainMesh(vertices, np.arange(len(vertices)).reshape(-1, 3), speeds))


def navigator_of(*parts, obstacles=(), radii=(RADIUS,), heights=(HEIGHT,), **settings):
    named = {str(number): obstacle for number, obstacle in enumerate(obstacles)}
    return Navigator(
        terrain_of(*parts), named, NavigationSettings(**settings), np.array(radii), np.array(heights)
    )


def length(corners):
    return float(np.hypot(*np.diff(np.asarray(corners)[:, :2], axis=0).T).sum())


def walker(name, place, **keys):
    return Unit(name, tuple(map(float, place)), **{"radius": RADIUS, "height": HEIGHT, "speed": 3.0, **keys})


def world_on(terrain, *units, **keys):
    return World(Scenario(FORMAT, terrain, units=units, **keys))


def send(world, names, goal, within=90):
    """Order a move, and return the tracks [ticks, units, 3] until nobody travels."""
    world.give(Move(tuple(names), tuple(map(float, goal))))
    rows, tracks = world.units.rows(names), []
    while not tracks or world.movement.travelling[rows].any():
        assert len(tracks) < within * 30, f"{world.movement.travelling.sum()} are still under way"
        world.step()
        tracks.append(world.render_state().position[rows])
    return np.array(tracks)


def bridge(width=4.0):
    """A deck 3 high along x, with a ramp at each end, over open ground."""
    half = width / 2
    ramps = quad(-14, -6, -half, half, 0, 3), quad(6, 14, -half, half, 3, 0)
    return quad(-30, 30, -30, 30), box(-6, 6, -half, half, 2.7, 3), *ramps


def spiral(turns=3, rise=3.0, steps=16):
    """Open treads between radii 1 and 4 round the origin. The last is at angle 0."""
    treads = []
    for number in range(1, turns * steps + 1):
        angles = (number + np.array([-0.55, 0.55])) * 2 * np.pi / steps
        corners = [
            (r * np.cos(a), r * np.sin(a), number * rise / steps)
            for r, a in zip((1, 4, 4, 1), angles.repeat(2), strict=True)
        ]
        treads.append(polygon(*corners))
    return np.concatenate(treads)
