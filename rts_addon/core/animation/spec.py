"""What a scenario says of a unit type's animation."""

from dataclasses import dataclass, field

from ..schema import NotNegative, Positive, require_known
from .states import STATE_INDEX


@dataclass(frozen=True)
class Clip:
    """What the game needs to know of an action."""

    length: NotNegative  # seconds
    hit: NotNegative | None = None  # seconds from its start; halfway if left out
    speed: Positive | None = None  # the ground speed at which the feet stay planted


@dataclass(frozen=True)
class Animated:
    """The keys of a unit type that are about its animation."""

    clips: dict[str, Clip] = field(default_factory=dict)  # by state

    def __post_init__(self) -> None:
        for state in self.clips:
            require_known("clips", state, STATE_INDEX, "state")
