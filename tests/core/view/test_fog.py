"""What a team sees is what its units and its allies' see, one by one."""

import numpy as np
import pytest

from rts_addon.core import World, parse_scenario
from rts_addon.core.view.fog_mesh import build_fog


def world_of(units, **more):
    return World(
        parse_scenario({"format": 1, "terrain": {"bounds": [[-60, -60], [60, 60]]}, "units": units, **more})
    )


@pytest.mark.parametrize(("count", "walls_hide"), [(30, True), (400, True), (400, False)])
def test_a_unit_is_hidden_unless_some_ally_perceives_it(count, walls_hide):
    random = np.random.default_rng(count)
    units = [
        {"id": f"u{n}", "position": at, "team": ("blue", "green", "red", "grey")[n % 4], "vision": 2 + n % 5}
        for n, at in enumerate(random.uniform(-1, 1, (count, 2)).dot(1.5 * count**0.5).tolist())
    ]
    world = world_of(
        units,
        alliances=[["blue", "green"]],
        obstacles=[{"position": [x, 0], "size": [0.2, 50]} for x in (-4, 0, 4)],
        perception={"obstacles_block_sight": walls_hide},
    )
    before, allied = world.state_hash(), [unit["id"] for unit in units if unit["team"] in ("blue", "green")]
    seen = {name for each in allied for name in world.inspect(each).enemies} | set(allied)
    hidden = {world.units.ids[row] for row in np.flatnonzero(world.sight("blue").hidden())}
    assert hidden == {unit["id"] for unit in units} - seen and 0 < len(hidden) < count / 2
    assert world.state_hash() == before


def test_the_fog_lies_beyond_the_vision_and_behind_a_wall():
    world = world_of(
        [{"id": "scout", "position": [0, 0], "team": "blue", "vision": 12}],
        obstacles=[{"position": [4, 0], "size": [1, 8]}],
        perception={"obstacles_block_sight": True},
    )
    fog = build_fog(world, "blue")
    points = fog.corners[fog.unseen > 0.5][:, :2]
    west = points[points[:, 0] < 3]
    assert np.hypot(*west.T).min() == pytest.approx(12, abs=0.5)
    assert np.hypot(*(points - (8, 0)).T).min() < 1 and np.abs(points).max() > 60
