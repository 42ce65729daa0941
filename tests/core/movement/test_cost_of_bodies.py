"""A scene of discs pays nothing for capsules, vehicles or flyers."""

import pytest

from rts_addon.core import Move
from tests.core.scenes import unit, world_of
from tests.counting import lines_run

ODD_TYPES = {
    "long": {"length": 2},
    "wheeled": {"locomotion": "wheels", "length": 2},
    "flying": {"locomotion": "air"},
}
TICKS = 30


def lines_of_a_march(last_type=None, **keys):
    units = [unit(f"u{n}", n % 4 * 1.2, n // 4 * 1.2) for n in range(12)]
    units += [unit("odd", 0, -3, type=last_type)] if last_type else []
    world = world_of(*units, **keys)
    world.give(Move(tuple(world.ids), (20, 0)))
    world.run(0.5)
    with lines_run() as lines:
        for _ in range(TICKS):
            world.step()
    return lines


def work_for_bodies(lines):
    return sum(count for name, count in lines.items() if ".locomotion." in name or ".capsules." in name)


def test_unused_types_cost_discs_nothing():
    assert lines_of_a_march(unit_types=ODD_TYPES) == lines_of_a_march()


@pytest.mark.parametrize("name", ODD_TYPES)
def test_discs_only_pass_by_the_code_of_other_bodies(name):
    discs, mixed = (work_for_bodies(lines_of_a_march(each, unit_types=ODD_TYPES)) for each in (None, name))
    assert discs <= 25 * TICKS and mixed > 1.5 * discs
