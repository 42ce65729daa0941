from dataclasses import replace

import numpy as np
import pytest

from rts_addon.core import Factory, Move, Store, Target, Unit, build_world
from rts_addon.core.view.play_summary import side_by_side, summarize_play


def march(speed):
    world = build_world(Unit("man", (0, 0), speed=speed), orders=[Move(("man",), (12, 0))], duration=6)
    return summarize_play(world.scenario)


def test_the_time_to_arrive_follows_the_speed_and_says_when_the_play_ends_first():
    ((label, quick, slow),) = side_by_side(march(4), march(1))
    assert label == "Time to Arrive" and slow == "> 6.0 s"
    assert float(quick.removesuffix(" s")) == pytest.approx(12 / 4, abs=0.8)


def test_tracks_are_where_the_units_were():
    world = build_world(Unit("man", (0, 0), speed=4), orders=[Move(("man",), (12, 0))])
    world.run(1.5)
    assert march(4).positions_at(1.5)[0, :2] == pytest.approx(world.unit("man").position[:2], abs=0.02)
    assert march(4).positions_at(99)[0] == pytest.approx((12, 0, 0), abs=0.2)


def test_deliveries_and_losses_are_those_of_the_play():
    world = build_world(
        Unit("worker", (0, 0)),
        Factory("tree", "chop_wood", (3, 0), amount=15),
        Store("store", (-3, 0)),
        Unit("knight", (30, 30), damage=100),
        Unit("victim", (31.5, 30), team="red", damage=0),
        orders=[Target(("worker",), "tree")],
        duration=15,
    )
    summary, idle = map(summarize_play, (world.scenario, replace(world.scenario, orders=(), duration=0)))
    assert side_by_side(summary, idle) == [("Blue Wood", "15", "0"), ("Red Losses", "1", "0")]
    assert np.isnan(summary.positions_at(15)[:, 0]).tolist() == [False, False, True]
