"""`Button`, the description of one button of the command bar."""

from collections.abc import Callable
from typing import Any, NamedTuple

from . import key_bindings
from .game_session import GameSession


class Button(NamedTuple):
    """One button of the command bar: its look, its key, and what pressing it calls."""

    name: str
    identifier: str
    callback: Callable[[GameSession, Any], object]  # takes the data
    data: Any = None
    section: str = "orders"  # those of one section stand together
    glyph: str = ""  # one of the overlay's, or a few letters
    tip: str = ""
    key: str = key_bindings.NONE
    lit: bool = False  # it is armed, or in force
    refusal: str = ""  # why it is grey
    wait: float = 0.0  # seconds of its cooldown that are left
    cooldown: float = 0.0
    disarms: bool = True  # pressing it cancels what is armed
    cost: tuple[tuple[str, int], ...] = ()  # resources and amounts, which push the glyph into a corner
    progress: float | None = None  # from 0 to 1, of what it has under way
