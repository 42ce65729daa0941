"""What a unit is doing: the values of `Units.activity`, and the groups of them that the systems ask about.

A unit has exactly one activity. An order sets it, and the system that carries the order out sets it back to
IDLE. Having an enemy is a separate fact (`Units.fighting`), because a unit that patrols, escorts or stands
idle picks fights by itself and then goes on with what it was doing.
"""

from enum import IntFlag
from functools import cache

import numpy as np

from ..base.arrays import Ints


class Activity(IntFlag):
    """The order that a unit is carrying out. Each is one bit, so that one array operation tests a group."""

    IDLE = 0  # it has no order, though it may be walking back to its post or to the end of its route
    MOVE = 1
    ATTACK_MOVE = 2
    PATROL = 4
    ROUTE = 8  # it follows its authored route, as a Caravan does
    ESCORT = 16  # it follows a leader, or walks alongside it
    WORK = 32  # it carries out a job vector
    CAST = 64  # it walks into range of an ability, or casts it
    ATTACK = 128  # it was ordered to attack one enemy, and does so whatever its stance


# What the interface calls these. The others are described by their job or ability, or as Move or Idle.
ACTIVITY_LABELS = {
    Activity.ATTACK_MOVE: "Attack-move",
    Activity.PATROL: "Patrol",
    Activity.ROUTE: "On its route",
}
# Everything but a plain move, which lasts only as long as the walk. A queued order waits for these to end.
BUSY = ~Activity.MOVE
# Group moves whose members break off to fight.
ATTACK_MOVING = Activity.ATTACK_MOVE | Activity.PATROL
# Those of units that are out to fight.
ATTACKING = ATTACK_MOVING | Activity.ATTACK
# A unit attacks enemies that it meets during these, as an idle one does.
AUTO_ATTACKING = ATTACK_MOVING | Activity.ESCORT
# A unit does not even fire on the move during these.
HOLDING_FIRE = Activity.WORK | Activity.CAST


@cache
def bits_of(activities: Activity) -> Ints:
    """Return the activities as a bit mask for `Units.activity`. numpy converts a plain int slowly."""
    return np.array(activities, np.uint16)
