"""The fixed tick. Time in the game is a whole number of ticks."""

TICK_RATE = 30
DT = 1 / TICK_RATE


def to_ticks(seconds: float) -> int:
    return round(seconds * TICK_RATE)
