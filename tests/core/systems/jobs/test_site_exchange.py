"""A crowd of workers exchanges its trees so that its walks do not cross, and a few workers do not."""

from collections import Counter

import numpy as np
import pytest

from rts_addon.core import Move, Target
from rts_addon.core.systems.jobs.site_exchange import match_by_halving
from tests.core.scenes import factory, run, unit, world_of

FILES = 8


def crossed_orders(ranks, tree_gap=4.0, queued=False):
    """Send each file of a block to the tree on the opposite side. Return the world and the orders."""
    middle = (FILES - 1) / 2
    trees = [factory(f"t{n}", x=25, y=(n - middle) * tree_gap, amount=900) for n in range(FILES)]
    places = [(file, rank) for file in range(FILES) for rank in range(ranks)]
    workers = [unit(f"w{f}.{r}", -1.3 * r, 1.3 * (f - middle), vision=6) for f, r in places]
    world = world_of(*workers, factories=trees)
    sent = {f"w{file}.{rank}": f"t{FILES - 1 - file}" for file, rank in places}
    for name, tree in sent.items():
        world.give(Target((name,), tree))
        if queued:
            world.give(Move((name,), (0, 0), queue=True))
    run(world, 1)
    return world, sent


def targets(world, names):
    return {name: world.inspect(name).target for name in names}


def test_a_crowd_takes_the_trees_on_its_own_side_and_each_tree_keeps_its_number():
    world, sent = crossed_orders(ranks=4)
    taken = targets(world, sent)
    assert taken == {name: f"t{name[1]}" for name in sent}
    assert Counter(taken.values()) == Counter(sent.values())


@pytest.mark.parametrize("how", [{"ranks": 2}, {"ranks": 4, "tree_gap": 9}, {"ranks": 4, "queued": True}])
def test_nothing_is_exchanged_among_a_few_or_between_woods_or_with_queued_orders(how):
    world, sent = crossed_orders(**how)
    assert targets(world, sent) == sent


@pytest.mark.parametrize("count", [1, 2, 37, 500])
def test_halving_finds_the_match_of_a_shuffled_and_stretched_copy(count):
    random = np.random.default_rng(count)
    starts = random.uniform(0, 9, count) + 1j * random.uniform(0, 9, count)
    order = random.permutation(count)
    ends = (3 * starts + 40 - 7j)[order]
    assert order[match_by_halving(starts, ends)].tolist() == list(range(count))
