"""What a unit can walk up to, and the distances at which it stops, waits and works."""

from dataclasses import dataclass, field
from math import nan
from typing import Any, ClassVar

from ...navigation.geometry.outline import Outline

# All are measured from the rim of the destination to the unit's centre, in the unit's radii.
SLOT_GAP = 1.4  # the ring of slots in which units stand to work or fight
REACH = 1.8  # within this, a unit can strike or work
WAITING_GAP = 4.6  # the wider ring on which units wait for a slot
CLAIM_GAP = 9.0  # a unit claims its slot once it is this near

CLIMB_FACTOR = 3.0  # in a guess at which is nearest, a rise to another floor counts this many times


@dataclass(eq=False)
class StaticTarget:
    """Something that does not move and that units walk up to: a Job Factory, a store, or a bare point."""

    # These fields change only through `revise`, so a checkpoint need not save them.
    REVISED: ClassVar[tuple[str, ...]] = ("id", "centre", "radius", "places", "z", "outline")

    id: str
    centre: complex
    radius: float
    places: int | None = None  # how many units may work at it at once; as many as fit if None
    z: float = nan  # the height of its floor; with NaN it stands on every floor, like a pillar
    outline: Outline | None = None  # its footprint, if that is not the disc
    # An undo log: each field that has been revised, with the value that it had before.
    revisions: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True, repr=False)

    def revise(self, **values: Any) -> None:
        """Change some of the `REVISED` fields."""
        for name, value in values.items():
            if (old := getattr(self, name)) is not value:
                self.revisions += ((name, old),)
                setattr(self, name, value)


Destination = int | StaticTarget  # a unit's row, or something that stands still
