"""Collects the pose markers that units pass during a bake, for the baked scene's timeline."""

from collections.abc import Mapping, Sequence

from ....core.base.arrays import Bools
from ....core.base.events import Event

MOST_MARKERS = 5000  # Blender draws every marker of a timeline, and an army takes millions of steps
LONGEST_NAME = 63  # bytes that Blender keeps of a marker's name


class MarkerSamples:
    """Keeps the first markers up to a limit. Those of real rigs go before those of instances."""

    def __init__(self, row_of: Mapping[str, int], instanced: Bools) -> None:
        self._row_of, self._instanced = row_of, instanced
        self._found: tuple[list[tuple[int, Event]], ...] = [], []  # of real rigs, and of instances
        self._count = 0

    def record(self, frame: int, events: Sequence[Event]) -> None:
        self._count += len(events)
        for event in events:
            found = self._found[int(self._instanced[self._row_of[event.subject]])]
            if len(found) < MOST_MARKERS:
                found.append((frame, event))

    def named(self, first_frame: int) -> list[tuple[str, int]]:
        """Return each marker's name, such as `footstep (Knight)`, with its frame in the scene."""
        kept = sorted([*self._found[0], *self._found[1]][:MOST_MARKERS], key=lambda each: each[0])
        return [
            (
                f"{event.detail} ({event.subject})".encode()[:LONGEST_NAME].decode(errors="ignore"),
                first_frame + frame,
            )
            for frame, event in kept
        ]

    @property
    def warnings(self) -> list[str]:
        if self._count <= MOST_MARKERS:
            return []
        return [f"Only {MOST_MARKERS:,} of {self._count:,} pose marker events became timeline markers"]
