"""Assigns formation slots to units, minimising the sum of squared distances.

With that cost, straight walks to the slots do not collide. Small groups are solved exactly by the Hungarian
method, and large ones approximately by pairwise swaps (2-opt).
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points
from ..common.agent_state import AgentState
from ..common.broad_phase import overlapping_pairs
from ..common.vectors import TINY, length

EXACT_UP_TO = 110  # units of one size; the work grows with the cube
SWAP_ROUNDS = 12
MOVING_ROUNDS, MOVING_MARGIN = 3, 0.1  # for a group that is under way; the margin keeps it from swapping back
SWAP_RANGE = 1.2  # slots are neighbours within this many times the sum of their widths
MAX_COINCIDENT = 64  # how many of the slots on one point take part in swaps


def assign_slots(position: Points, slots: Points, slot_width: Floats) -> Ints:
    """Return each unit's slot index.

    Slot k was made for unit k, and suits any unit of the same slot width.
    """
    chosen = np.arange(len(slots))
    for size in sorted(set(slot_width.tolist())):
        rows = np.flatnonzero(slot_width == size)
        if len(rows) <= EXACT_UP_TO:
            chosen[rows] = rows[_hungarian(_costs(position[rows], slots[rows]))]
        else:
            chosen[rows] = rows[swap(position[rows], slots[rows], slot_width[rows], SWAP_ROUNDS)]
    return chosen


def swap_on_the_move(position: Points, slots: Points, slot_width: Floats) -> Ints:
    """Like `swap`, for a group that walks and will be asked again soon."""
    return swap(position, slots, slot_width, MOVING_ROUNDS, MOVING_MARGIN)


def swap_goals(agents: AgentState, rows: Ints, slot_width: Floats) -> Ints:
    """Swap slots so that a latecomer takes one at the edge, and those already there move inwards.

    Returns the indices in `rows` of the units that have a new goal.
    """
    members = np.flatnonzero(agents.movable[rows] & (agents.goal[rows] == agents.target[rows]))
    if len(members) < 2:
        return members[:0]
    rows = rows[members]
    chosen = swap_on_the_move(agents.position[rows], agents.goal[rows], slot_width[members])
    moved = chosen != np.arange(len(rows))
    agents.redirect(rows[moved], agents.goal[rows[chosen[moved]]], agents.goal_z[rows[chosen[moved]]])
    return members[moved]


def swap(position: Points, slots: Points, slot_width: Floats, rounds: int, margin: float = 1e-6) -> Ints:
    """Return each unit's slot index, improved only by swapping neighbouring slots.

    A swap must gain at least `margin` slot widths squared.
    """
    holder = np.arange(len(slots))
    # A swap gains only if a unit is over half a slot width from its slot, however the slots are shifted.
    shifted = slots + (position - slots).mean()
    if (length(position - shifted) <= slot_width / 2).all():
        return holder
    candidates = _limit_coincident(slots)
    first, second, _ = overlapping_pairs(
        slots[candidates], SWAP_RANGE * np.maximum(slot_width[candidates], slot_width.mean())
    )
    first, second = candidates[first], candidates[second]
    if slot_width.min() < slot_width.max():
        alike = slot_width[first] == slot_width[second]
        first, second = first[alike], second[alike]
    apart, min_gain = (slots[second] - slots[first]).conj(), margin * slot_width[first] ** 2
    for _ in range(rounds):
        holding = position[holder]
        gain = ((holding[first] - holding[second]) * apart).real
        gaining = np.flatnonzero(gain > min_gain)
        if len(gaining) == 0:
            break
        gaining = gaining[np.argsort(gain[gaining])]
        # Make a swap if it is the best for both of its slots. Gains ascend, so the best is written last.
        ends = np.stack([first[gaining], second[gaining]], axis=1)
        best = np.zeros(len(slots), int)
        best[ends.ravel()] = gaining.repeat(2)
        one, other = ends[(best[ends[:, 0]] == gaining) & (best[ends[:, 1]] == gaining)].T
        holder[one], holder[other] = holder[other], holder[one]
    return np.argsort(holder)


def _limit_coincident(slots: Points) -> Ints:
    """Return the slot indices, keeping only a few of those that lie on one point.

    Units that find no space share one point, and thousands of them would make a quadratic number of pairs.
    """
    order = np.argsort(slots, kind="stable")
    kept = np.ones(len(slots), bool)
    kept[order[MAX_COINCIDENT:]] = slots[order[MAX_COINCIDENT:]] != slots[order[:-MAX_COINCIDENT]]
    return np.flatnonzero(kept)


def _costs(position: Points, slots: Points) -> Floats:
    """Return the squared distances [units, slots] after normalising both sets.

    Shifting or scaling a set does not change the best assignment, and overlaid sets are solved sooner.
    """
    position, slots = position - position.mean(), slots - slots.mean()
    return np.abs(position[:, None] / (position.std() + TINY) - slots / (slots.std() + TINY)) ** 2


def _hungarian(cost: Floats) -> Ints:
    """Return the column for each row, by shortest augmenting paths (the Hungarian method)."""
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
    """Run Dijkstra's search from an unmatched row to the nearest free column.

    Returns the distance to each settled column, the row before each column, and the free column.
    """
    frontier = cost[row] - price
    distance = np.full(len(cost), np.inf)
    came_from = np.full(len(cost), row)
    penalty = -price  # infinite for a settled column, which keeps it out of the frontier
    while True:
        column = int(frontier.argmin())
        distance[column] = frontier[column]
        holder = row_of[column]
        if holder < 0:
            return distance, came_from, column
        frontier[column] = penalty[column] = np.inf
        onward = cost[holder] + penalty
        onward += distance[column] - cost[holder, column] + price[column]
        came_from[onward < frontier] = holder
        np.minimum(frontier, onward, out=frontier)
