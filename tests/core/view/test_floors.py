"""Clicks, sentences, drawings and pictures mean the right one of several floors."""

import io

import numpy as np
import pytest

from rts_addon.cli.picture import record_picture
from rts_addon.core import Move
from rts_addon.core.ground_queries import GroundQueries
from rts_addon.core.language import Situation, understand
from tests.core.navigation.soups import RADIUS, box, bridge, navigator_of, terrain_of, walker, world_on

LEVEL = *bridge(), box(10, 20, 10, 12, 0, 4)


@pytest.mark.parametrize(
    ("hit", "place"),
    [
        ((0, 0, 3), (0, 0, 3)),  # the deck
        ((0, 0, 0), (0, 0, 0)),  # under it
        ((0, 0, 4.5), (0, 0, 3)),  # something that stands on it
        ((15, 10, 3), (15, 10 - RADIUS)),  # the side of a wall
        ((15, 11, 4), (15, 11)),
        ((0, -20, 0), (0, -20)),
    ],
)
def test_a_hit_means_the_floor_at_or_below_it(hit, place):
    found = GroundQueries(navigator_of(*LEVEL)).place_of_hit(
        np.array(hit, float), np.array([0, 0.6, -0.8]), RADIUS
    )
    assert found == pytest.approx(place, abs=0.15)


def test_lines_and_rings_keep_to_their_floors():
    ground = GroundQueries(navigator_of(*LEVEL))
    up = ground.lines_on_floors(np.array([[(-20, 0, 0), (0, 0, 3.0)]]), 1, 100).reshape(-1, 3)
    assert up[:, 2] == pytest.approx(np.interp(up[:, 0], (-14, -6), (0, 3)), abs=0.1)
    assert not ground.lines_on_floors(np.array([[(0, -9, 0), (0, 9, 0.0)]]), 1, 100)[..., 2].any()
    over_the_edge = np.array([[(0, 1), (0, 2.5)]])
    assert ground.rims_on_floors(np.array([(0, 1.8, 3)]), over_the_edge)[0, :, 2].tolist() == [
        3,
        3,
    ]


@pytest.mark.parametrize(
    ("words", "z"),
    [("go there", [0]), ("go to the sentry", [3]), ("go to the arch", [0]), ("go to the well", [])],
)
def test_a_sentence_names_a_floor_where_there_are_several(words, z):
    world = world_on(terrain_of(*LEVEL), walker("scout", (0, -15)), walker("sentry", (0, -1.2, 3)))
    situation = Situation(("scout",), point=(1, 0, 0), scenery={"arch": (2, 0, 0.2), "well": (9, -20, 0)})
    place = understand(words, world, situation).orders[0].move
    assert list(place[2:]) == z and (abs(place[1]) < 2 or not z)


@pytest.mark.parametrize(("start", "goal", "dashed"), [((0, -4), (0, 4), 1), ((-4, 0, 3), (4, 0, 3), 0)])
def test_a_picture_dashes_a_track_under_a_floor(start, goal, dashed, monkeypatch):
    monkeypatch.setattr("rts_addon.cli.picture.SIDE", 60)
    world, file = world_on(terrain_of(*LEVEL), walker("scout", start)), io.BytesIO()
    world.give(Move(("scout",), goal))
    with record_picture(world, 90, "tracks.svg", file) as record:
        for _ in range(90):
            world.step()
            record()
    assert file.getvalue().count(b"stroke-dasharray") == dashed
