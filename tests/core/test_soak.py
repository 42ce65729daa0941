"""Random orders and edits, of every kind at once."""

import random

import numpy as np
import pytest

from rts_addon.core import Move, Stop, Target
from rts_addon.core.movement.formations import FORMATIONS
from rts_addon.core.movement.settings import MovementSettings
from rts_addon.core.navigation.ground import NavigationSettings, Obstacle
from rts_addon.core.orders import Changes, Edit
from rts_addon.core.pieces import Factory, Store, UnitType
from tests.core.scenes import CAMP, factory, run, unit, world_of

NAMES = tuple(f"u{n}" for n in range(14))


def random_order(chance):
    def point(reach=15):
        return chance.uniform(-reach, reach), chance.uniform(-reach, reach)

    some, queue = tuple(chance.sample(NAMES, chance.randint(0, 8))), chance.random() < 0.3
    changes = [
        Changes(obstacles=(Obstacle(point(), size=(1, 9), angle=chance.random(), id="wall"),)),
        Changes(
            factories=(
                Factory("oak", chance.choice(["mine", "gather"]), point(), amount=chance.randint(0, 40)),
            )
        ),
        Changes(stores=(Store("camp", point()),)),
        Changes(remove=(chance.choice(["wall", "oak", "camp", "u0"]),)),
        Changes(unit_types={"kind": UnitType(radius=chance.uniform(0.3, 1), speed=chance.choice([0, 2, 5]))}),
        Changes(movement=MovementSettings(chance.choice(["classic", "anticipate"]))),
        Changes(navigation=NavigationSettings(chance.uniform(0.05, 1))),
    ]
    shape = {"formation": chance.choice(list(FORMATIONS)), "width": chance.choice([None, 0.1, 9])}
    return chance.choice(
        [
            Move(some, point(chance.choice([15, 60])), queue=queue, **shape),
            Target(some, chance.choice(["oak", "log"]), queue=queue),
            Target(some, chance.choice(NAMES), queue=queue),
            Stop(some),
            Edit(chance.choice(changes)),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_world_stays_sound(seed):
    chance = random.Random(seed)
    world = world_of(
        *(
            unit(name, n % 4, n // 4, type=["kind", "soldier"][n % 2], team="red" if n > 10 else "blue")
            for n, name in enumerate(NAMES)
        ),
        unit_types={"kind": {}},
        terrain={
            "bounds": [[-20, -20], [20, 20]],
            "heights": [[0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 0], [0, 0, 0, None]],
        },
        obstacles=[{"id": "wall", "position": [0, -5], "size": [9, 1]}],
        factories=[factory(), factory("log", "gather", -4, 4)],
        stores=[CAMP],
    )
    for _ in range(80):
        world.give(random_order(chance))
        before = world.units.position.copy()
        run(world, chance.choice([0, 1, 1, 20]) / 30)
        moment = world.moment(chance.random())
        assert np.isfinite(moment.position).all() and np.isfinite(moment.layers.progress).all()
        assert np.hypot(*(world.units.position - before).T).max() < 8  # nobody is thrown
        assert all(site.amount >= 0 and site.cut >= 0 for site in world.sites.factories.values())
        assert world.units.alive[list(world.game.workforce.jobs)].all()
