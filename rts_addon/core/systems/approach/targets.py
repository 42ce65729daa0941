"""What a unit can walk up to, and the distances at which it stops, waits and works."""

from dataclasses import dataclass

# All are measured from the rim of the destination to the unit's centre, in the unit's radii.
SLOT_GAP = 1.4  # the ring of slots in which units stand to work or fight
REACH = 1.8  # within this, a unit can strike or work
WAITING_GAP = 4.6  # the wider ring on which units wait for a slot
CLAIM_GAP = 9.0  # a unit claims its slot once it is this near


@dataclass(eq=False)
class StaticTarget:
    """A disc that does not move and that units walk up to: a Job Factory, a store, or a bare point."""

    id: str
    centre: complex
    radius: float
    places: int | None = None  # how many units may work at it at once; as many as fit if None


Destination = int | StaticTarget  # a unit's row, or something that stands still
