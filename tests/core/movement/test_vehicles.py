"""Long bodies on legs, wheels and tracks."""

import numpy as np
import pytest

from rts_addon.core import Move, Spawn, parse_scenario
from rts_addon.core.timeline import Timeline
from tests.core.movement.bodies import block, drive, gate, record
from tests.core.scenes import CAMP, factory, problems, scenario, spot, unit, world_of

CIRCLE = 3  # of the cart


@pytest.mark.parametrize("goal", [(9, 7), (0, 2.5), (2, -2), (-14, 1)])
def test_wheels_keep_their_turning_circle_and_never_slide(goal):
    world = world_of(unit("a", type="cart"))
    track = drive(world, goal)
    assert abs(spot(world, "a") - complex(*goal)) < 0.5
    assert np.abs(track.steps.imag).max() < 1e-9
    assert (np.abs(track.turns) * CIRCLE <= np.abs(track.steps) + 1e-9).all()


def test_wheels_keep_them_under_classic_steering_too():
    world = world_of(unit("a", type="cart"), movement={"steering": "classic"})
    track = drive(world, (0, 9))
    assert abs(spot(world, "a") - 9j) < 0.5
    assert (np.abs(track.turns) * CIRCLE <= np.abs(track.steps.real) + 1e-9).all()


def test_wheels_reverse_to_a_goal_close_behind_and_out_of_a_narrow_lane():
    assert drive(world_of(unit("a", type="cart")), (-4, 0)).steps.real.max() <= 0
    lane = [{"position": [0, y], "size": [6, 2]} for y in (-2.1, 2.1)] + [
        {"position": [3, 0], "size": [1, 6]}
    ]
    world = world_of(unit("a", type="cart"), obstacles=lane)
    track = drive(world, (-12, 4))
    assert abs(spot(world, "a") - (-12 + 4j)) < 0.5
    assert np.abs(track.heading[track.point.real > -1.5]).max() < 0.2


def test_wheels_shuffle_to_face_the_way_that_was_ordered():
    world = world_of(unit("a", type="cart"))
    world.give(Move(("a",), (4, 0), facing=1.5))
    track = record(world, 9)
    assert track.heading[-1, 0] == pytest.approx(1.5, abs=0.05) and abs(spot(world, "a") - 4) < 1.5
    assert (np.abs(track.turns) * CIRCLE <= np.abs(track.steps) + 1e-9).all()


def test_tracks_pivot_at_their_turn_rate():
    track = drive(world_of(unit("a", type="tank")), (0, 10))
    assert np.abs(track.steps.imag).max() < 1e-9 and np.abs(track.turns).max() == pytest.approx(1 / 30)
    assert np.abs(track.point[track.heading < 0.6]).max() < 0.05


@pytest.mark.parametrize("locomotion", ["legs", "wheels", "air"])
def test_a_unit_gathers_speed_at_its_acceleration(locomotion):
    kinds = {"slow": {"locomotion": locomotion, "acceleration": 1.5}}
    world = world_of(unit("a", type="slow"), unit_types=kinds)
    speed = np.abs(drive(world, (10, 0)).steps[:, 0]) * 30
    assert speed[29] == pytest.approx(1.5, abs=0.06) and speed.max() == pytest.approx(3)
    assert abs(spot(world, "a") - 10) < 0.1


def test_vehicles_take_turns_at_a_gate_and_touch_nothing():
    world = world_of(*block("cart", 4, -9, 2, (5, 3)), obstacles=gate(3.5))
    track = drive(world, (11, 0))
    assert (track.point[-1].real > 5).all() and track.overlap(world, slice(None, None, 5)) < 0.06
    spines = track.spines(world)
    assert np.abs(spines.imag[np.abs(spines.real) < 0.75]).max() < 3.5 / 2 - 0.55


def test_thirty_horses_turn_and_form_ranks_that_are_deeper_than_their_files_are_wide():
    world = world_of(*block("horse", 30, 5, 6, (3.2, 1.4)))
    track = drive(world, (0, 20))
    assert track.overlap(world, slice(None, None, 8)) < 0.25 and track.overlap(world, [-1]) < 0
    slots = track.point[-1] * np.exp(-1j * track.heading[-1, 0])
    assert np.ptp(slots.real) / 4 > 2.6 and 0.9 < np.ptp(slots.imag) / 5 < 2


def test_a_long_body_stops_with_its_nose_at_a_wall():
    for kind, length in (("horse", 2.6), ("cart", 3.6)):
        world = world_of(unit("a", -6, type=kind), obstacles=[{"position": [1, 0], "size": [2, 20]}])
        assert -0.6 < drive(world, (-1, 0), within=8).point[-1, 0].real + length / 2 < 0.1


def test_new_long_bodies_are_spawned_clear_of_each_other():
    world = world_of(unit("a", type="tank"))
    world.give(Spawn(spawn="tank", id="wave", at=(0, 0), count=4))
    world.step()
    points = world.positions[:, :2] @ [1, 1j]
    assert np.sort(np.abs(points[:, None] - points))[:, 1].min() >= 5.49


def test_a_cart_does_a_job():
    kinds = {"hauler": {"locomotion": "wheels", "length": 2.5, "speed": 4, "capacity": 5}}
    orders = [{"units": ["a"], "target": "bush"}]
    sites = {"factories": [factory("bush", "harvest", x=2)], "stores": [CAMP]}
    world = world_of(unit("a", -3, type="hauler"), unit_types=kinds, orders=orders, **sites)
    assert not problems(world.run_until(lambda: world.stock["blue"]["food"] >= 5, 25))


def test_a_caravan_on_wheels_keeps_its_speed_round_a_bend():
    kinds = {"wagon": {"locomotion": "wheels", "radius": 1, "length": 4, "speed": 3, "caravan_range": 15}}
    world = world_of(unit("a", -10, type="wagon", route=[[-10, 0], [0, 0], [6, 10]]), unit_types=kinds)
    speed = np.abs(record(world, 10).steps[:, 0]) * 30
    assert speed[45:150].min() > 1.7 and abs(spot(world, "a") - (6 + 10j)) < 1


def test_a_seek_finds_every_kind_of_body_as_it_was():
    kinds = ("tank", "cart", "horse", "drone", "boat")
    units = [unit(kind, -10, 6 * n - 12, type=kind) for n, kind in enumerate(kinds)]
    terrain = {"bounds": [[-30, -30], [30, 30]], "water": [[[-20, 9], [20, 9], [20, 25], [-20, 25]]]}
    orders = [{"units": list(kinds), "move": [5, 4]}]
    foe = unit("foe", 4, -8, team="red", damage=0, health=1e4)
    timeline = Timeline(parse_scenario(scenario(*units, foe, terrain=terrain, orders=orders)))
    timeline.seek(70)
    seen = timeline.world.state_hash()
    timeline.seek(40)
    timeline.seek(70)
    assert timeline.world.state_hash() == seen
