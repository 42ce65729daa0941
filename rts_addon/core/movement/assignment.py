"""Who takes which slot: the least sum of squared distances, with which straight walks do not collide."""

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points
from .proximity import overlapping_pairs
from .vectors import TINY, length

EXACT_UP_TO = 110  # units of one size; the work grows with the cube
SWAP_ROUNDS = 12
SWAP_REACH = 1.2  # slots are neighbours within this many times their two rooms
MOST_PILED = 64  # of the slots on one spot, so many are exchanged


def assign(position: Points, slots: Points, room: Floats) -> Ints:
    """For each unit the index of its slot. Slot k was made for unit k, and suits any with the same room."""
    chosen = np.arange(len(slots))
    for size in sorted(set(room.tolist())):
        rows = np.flatnonzero(room == size)
        if len(rows) <= EXACT_UP_TO:
            chosen[rows] = rows[_cheapest_matching(_costs(position[rows], slots[rows]))]
        else:
            chosen[rows] = rows[swap(position[rows], slots[rows], room[rows], SWAP_ROUNDS)]
    return chosen


def swap(position: Points, slots: Points, room: Floats, rounds: int, margin: float = 1e-6) -> Ints:
    """As `assign`, but only by exchanging neighbouring slots while that gains `margin` rooms squared."""
    holder = np.arange(len(slots))
    # An exchange gains only if one of the two is half a room from its slot, however the slots are shifted.
    shifted = slots + (position - slots).mean()
    if (length(position - shifted) <= room / 2).all():
        return holder
    open_ = _unpiled(slots)
    first, second, _ = overlapping_pairs(slots[open_], SWAP_REACH * np.maximum(room[open_], room.mean()))
    first, second = open_[first], open_[second]
    if room.min() < room.max():
        alike = room[first] == room[second]
        first, second = first[alike], second[alike]
    apart, least = (slots[second] - slots[first]).conj(), margin * room[first] ** 2
    for _ in range(rounds):
        holding = position[holder]
        gain = ((holding[first] - holding[second]) * apart).real
        worth = np.flatnonzero(gain > least)
        if len(worth) == 0:
            break
        worth = worth[np.argsort(gain[worth])]
        # An exchange is made if it is the best one for both of its slots; the last that is written stays.
        ends = np.stack([first[worth], second[worth]], axis=1)
        best = np.zeros(len(slots), int)
        best[ends.ravel()] = worth.repeat(2)
        one, other = ends[(best[ends[:, 0]] == worth) & (best[ends[:, 1]] == worth)].T
        holder[one], holder[other] = holder[other], holder[one]
    return np.argsort(holder)


def _unpiled(slots: Points) -> Ints:
    """Those who find no room share one slot, and of thousands each would be the neighbour of all."""
    order = np.argsort(slots, kind="stable")
    kept = np.ones(len(slots), bool)
    kept[order[MOST_PILED:]] = slots[order[MOST_PILED:]] != slots[order[:-MOST_PILED]]
    return np.flatnonzero(kept)


def _costs(position: Points, slots: Points) -> Floats:
    """Moving or scaling either set changes no choice, and laid over each other they are solved sooner."""
    position, slots = position - position.mean(), slots - slots.mean()
    return np.abs(position[:, None] / (position.std() + TINY) - slots / (slots.std() + TINY)) ** 2


def _cheapest_matching(cost: Floats) -> Ints:
    """The column of each row, by shortest augmenting paths (the Hungarian method)."""
    count = len(cost)
    column_of, row_of = np.full(count, -1), np.full(count, -1)
    price = cost.min(axis=0)
    for row in range(count):
        distance, came_from, column = _search_free_column(cost, price, row_of, row)
        price += np.minimum(distance - distance[column], 0)
        while column >= 0:
            taker = came_from[column]
            row_of[column] = taker
            column_of[taker], column = column, column_of[taker]
    return column_of


def _search_free_column(cost: Floats, price: Floats, row_of: Ints, row: int) -> tuple[Floats, Ints, int]:
    """Dijkstra from a new row: the distance to each column it settled, the row before each, and the end."""
    frontier = cost[row] - price
    distance = np.full(len(cost), np.inf)
    came_from = np.full(len(cost), row)
    toll = -price  # infinite for a settled column, which keeps it out of the frontier
    while True:
        column = int(frontier.argmin())
        distance[column] = frontier[column]
        holder = row_of[column]
        if holder < 0:
            return distance, came_from, column
        frontier[column] = toll[column] = np.inf
        onward = cost[holder] + toll
        onward += distance[column] - cost[holder, column] + price[column]
        came_from[onward < frontier] = holder
        np.minimum(frontier, onward, out=frontier)
