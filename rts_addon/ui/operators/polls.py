"""For the `poll` of an operator that works on the running preview."""

from typing import Any

from .. import session
from . import needs


def is_playing(operator: Any) -> bool:
    return needs(operator, session.current, "No preview is playing")


def is_a_game(operator: Any) -> bool:
    is_one = session.current and session.current.preview.takes_orders
    return is_playing(operator) and needs(operator, is_one, "An audition has no take and takes no orders")
