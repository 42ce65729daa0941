"""What a transition can ask about a unit. Each is derived in every tick, and is one bit of its facts."""

from collections.abc import Iterable

WOUNDED_BELOW = 0.5  # of full health

# The order gives the bits, which files store: add at the end.
CONDITIONS = {
    "asked": "A job, an attack, a skill or an ability asks for the state that the transition leads to",
    "moving": "It is on the move",
    "running": "Its speed is nearer to the run's than to the walk's",
    "loaded": "It has a load in its hands",
    "working": "It is in a stroke of any kind",
    "fighting": "It has an enemy to attack",
    "wounded": "It has less than half of its health",
    "flinching": "It has just been hit",
    "stunned": "It is stunned",
    "slowed": "It is slowed",
    "hurting": "It takes damage over time",
    "dead": "It is dead",
}
BIT = {name: 1 << index for index, name in enumerate(CONDITIONS)}


def bits(names: Iterable[str]) -> int:
    return sum(BIT[name] for name in set(names))
