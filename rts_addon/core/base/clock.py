"""The fixed tick. Time in the game is a whole number of ticks."""

TICK_RATE = 30
DT = 1 / TICK_RATE
# Units move in every tick, but decide only this often: deciding for many costs little more than for one.
DECISION_TICKS = 3


def to_ticks(seconds: float) -> int:
    return round(seconds * TICK_RATE)
