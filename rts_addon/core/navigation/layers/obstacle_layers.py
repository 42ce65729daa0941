"""Decides which layers an obstacle's walls are in: those that hold the floors that it blocks.

An obstacle that reaches from open ground to under a bridge is whole in the ground's layer. In the bridge's
layer it has only the pieces that stand in the open, and these end at that layer's seam.
"""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import cut, spread
from ..geometry.level import Footprint, Obstacle
from ..geometry.walls import WALL, Walls, make_walls, obstacle_walls
from ..ground.ground import Ground
from ..ground.mesh_ground import MeshGround

DISC_SIDES = 12  # of the polygon that stands in for a disc of which a layer has only a part
MAX_PIECES = 256  # into which one wall is cut
SAME_FLOOR = 0.9  # of the shortest unit's height: a floor this near to an obstacle's own is the same


def footprints_of(obstacle: Obstacle) -> tuple[Footprint, ...]:
    return obstacle, *(obstacle.parts or ())


def walls_by_layer(
    obstacles: Mapping[int, Obstacle], ground: Ground, height: float, smallest: float
) -> list[Walls]:
    """Return, for each layer, the walls that these obstacles, by owner, have for a unit of this height."""
    blocking = [
        (footprint, obstacle_walls(footprint, owner))
        for owner, obstacle in obstacles.items()
        for footprint in footprints_of(obstacle)
        if height > (footprint.clearance or 0)
    ]
    # `np.concatenate` is slow for thousands of structured arrays, since it compares their types.
    walls = np.frombuffer(bytearray().join(own.tobytes() for _, own in blocking), WALL)
    if not isinstance(ground, MeshGround) or ground.layers == 1 or not blocking:
        return [walls] * ground.layers
    shape = spread(np.array([len(own) for _, own in blocking]))[0]  # by wall
    low, high = _blocked_floors([footprint for footprint, _ in blocking], walls, shape, ground)
    near = ground.layering.near_zone(walls["start"], walls["end"], walls["radius"])
    tested = np.isin(shape, shape[near & np.isfinite(low[shape])])
    wall, pieces = _pieces(walls[tested], smallest)
    piece_shape, middle = shape[tested][wall], (pieces["start"] + pieces["end"]) / 2
    floors = ground.floors_at(middle)
    of_floor = piece_shape[floors.column]
    blocked = (floors.z >= low[of_floor]) & (floors.z <= high[of_floor])
    found = []
    for held in ground.layering.holding(middle[floors.column], floors):
        on_own, on_other = (
            np.bincount(of_floor[held & mask], minlength=len(low)) > 0 for mask in (blocked, ~blocked)
        )
        in_part = floors.column[held & blocked & on_other[of_floor]]
        found.append(np.concatenate([walls[~tested | (on_own & ~on_other)[shape]], pieces[in_part]]))
    return found


def _blocked_floors(
    footprints: list[Footprint], walls: Walls, shape: np.ndarray, ground: MeshGround
) -> Floats:
    """Return [2, footprints]: the heights between which each blocks the floors."""
    ranges = np.array([each.floors or (-np.inf, np.inf) for each in footprints], float).T
    named = np.flatnonzero([len(each.position) == 3 and not each.floors for each in footprints])
    if len(named):
        x, y, wanted = np.array([footprints[row].position for row in named.tolist()]).T
        centre, extent = np.zeros(len(footprints), complex), np.zeros(len(footprints))
        centre[named] = x + 1j * y
        np.maximum.at(extent, shape, np.abs(walls["start"] - centre[shape]) + walls["radius"])
        z = ground.height_at(centre[named], wanted)
        # A wide one may stand on a slope. But it reaches no more than halfway to another floor.
        down, up = np.tile(np.maximum(SAME_FLOOR * ground.least_height, extent[named] / 2), (2, 1))
        floors = ground.floors_at(centre[named])
        rise = floors.z - z[floors.column]
        np.minimum.at(down, floors.column[rise < 0], -rise[rise < 0] / 2)
        np.minimum.at(up, floors.column[rise > 0], rise[rise > 0] / 2)
        ranges[:, named] = z - down, z + up
    return ranges


def _pieces(walls: Walls, length: float) -> tuple[np.ndarray, Walls]:
    """Cut walls into short open pieces, and discs into polygons. Also return each piece's wall."""
    is_disc = walls["radius"] > 0
    counts = np.minimum(np.abs(walls["end"] - walls["start"]) // length + 1, MAX_PIECES).astype(np.intp)
    counts[is_disc] = DISC_SIDES
    wall, start, end = cut(walls["start"], walls["end"], counts)
    turn, radius = np.exp(2j * np.pi / DISC_SIDES), walls["radius"][wall]
    spoke = radius * turn ** spread(counts)[1]
    return wall, make_walls(start + spoke, end + spoke * turn, walls["owner"][wall], closed=False)
