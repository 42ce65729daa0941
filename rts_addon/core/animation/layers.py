"""Interruptible cross-fades, and their result: the weighted clips from which a unit is posed.

A unit shows a few layers, the newest first. A change of state freezes the weights as they are and fades the
new layer in over them, so a fade can be interrupted at any moment and the weights always sum to 1. Weights
and clip times follow from tick stamps, so they cost nothing until something asks for them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints, any_of
from ..base.unit_table import UnitState, UnitTable, per_unit

FADE_DEPTH = 4  # layers that a cross-fade keeps
DEPTH = FADE_DEPTH + 1  # the last is for the second gait, where walk and run mix
NOTHING = -1  # in the place of a state
_ONLY_SECOND = np.eye(FADE_DEPTH)[1]


@dataclass(frozen=True, eq=False)
class ClipBlend:
    """A weighted blend of clips for each unit.

    Arrays are [..., DEPTH]. An older layer that has no weight is all zeros.
    """

    clip: Ints  # the wired state whose clip this is
    variant: Ints  # which of that state's clips
    progress: Floats  # through the clip, from 0 to 1
    weight: Floats

    @staticmethod
    def empty(count: int) -> "ClipBlend":
        """Each layer is contiguous, since for most units only the newest is ever written or read."""
        return ClipBlend(*(np.zeros((DEPTH, count), kind).T for kind in (np.int16, np.int16, float, float)))

    @staticmethod
    def nothing(count: int) -> "ClipBlend":
        """Return the same as `empty`, but read-only, which needs no memory."""
        return ClipBlend(*(np.broadcast_to(array, (count, DEPTH)) for array in ClipBlend.empty(1).arrays))

    @property
    def is_nothing(self) -> bool:
        """Whether it is a blend that `nothing` has made, or a slice of one."""
        return not self.weight.flags.writeable

    @property
    def arrays(self) -> tuple[Any, Any, Any, Any]:
        return self.clip, self.variant, self.progress, self.weight


@dataclass(frozen=True, eq=False)
class Layers(ClipBlend):
    """The pose of each unit: the whole body's blend, whose weights sum to 1, and the upper body's."""

    upper: ClipBlend  # over the upper body alone. What its weights leave of 1 shows the whole body's mix
    props: Ints  # [..., 2]: the states whose props show
    names: tuple[str, ...]  # of the states, by the numbers used here
    additive: ClipBlend | None = None  # how far these have moved since their start is added to the pose

    def __getitem__(self, index: Any) -> "Layers":
        clip, variant, progress, weight = (array[index] for array in self.arrays)
        upper = ClipBlend(*(array[index] for array in self.upper.arrays))
        additive = self.additive and ClipBlend(*(array[index] for array in self.additive.arrays))
        return Layers(clip, variant, progress, weight, upper, self.props[index], self.names, additive)


class CrossFader(UnitState):
    """Holds each unit's last few layers, and the timing of the fade into the newest."""

    state = per_unit(NOTHING, np.int16, shape=(FADE_DEPTH,))
    variant = per_unit(0, np.int16, shape=(FADE_DEPTH,))
    began = per_unit(0.0, shape=(FADE_DEPTH,))  # the tick at which the clip was at its start
    _frozen = per_unit(np.eye(FADE_DEPTH)[0])  # the weights when the newest layer began to fade in
    _fade_began = per_unit(-1.0)
    _fade_ticks = per_unit(1.0)

    def __init__(self, table: UnitTable) -> None:
        table.attach(self)

    def shows_something(self, rows: Ints) -> bool:
        """Whether the newest layer of any of these units is a state."""
        return bool(np.count_nonzero(self.state[:, 0][rows] - NOTHING))

    def show(self, rows: Ints, state: Ints, variant: Ints, began: Floats, ticks: Ints, tick: int) -> None:
        """Start a fade for those of the units that are to show something new."""
        tables, newest = (self.state, self.variant, self.began), [state, variant, began]
        cells = rows * FADE_DEPTH  # of the newest layers, in the flattened tables
        shown = [table.take(cells) for table in tables]
        new = ((state != shown[0]) | (variant != shown[1]) | (began != shown[2])).nonzero()[0]
        if len(new) < len(rows):
            if not len(new):
                return
            rows, cells, ticks = rows[new], cells[new], ticks[new]
            shown, newest = [each[new] for each in shown], [each[new] for each in newest]
        if any_of(self._fade_began[rows] + self._fade_ticks[rows] >= tick):
            self._freeze(rows, tick - 1)
        else:  # only the newest layer has any weight
            self._frozen[rows], second = _ONLY_SECOND, cells + 1
            for table, values in zip(tables, shown, strict=True):
                table.put(second, values)
        for table, values in zip(tables, newest, strict=True):
            table.put(cells, values)
        self._fade_began[rows], self._fade_ticks[rows] = tick - 1, ticks

    def _freeze(self, rows: Ints, tick: int) -> None:
        """Make room for a new layer. The weakest is dropped, and the others keep their relative weights."""
        weights = self.weights(rows, tick)
        kept = (-weights).argsort(axis=1, kind="stable")[:, : FADE_DEPTH - 1]
        weights = weights[np.arange(len(rows))[:, None], kept]
        self._frozen[rows, 0] = 0
        self._frozen[rows, 1:] = weights / weights.sum(axis=1, keepdims=True)
        kept += FADE_DEPTH * rows[:, None]
        for table in (self.state, self.variant, self.began):
            table[rows, 1:] = table.take(kept)

    def layer(self, rows: Ints, depth: Ints | int) -> tuple[Ints, Ints, Floats]:
        """Return the state, variant and `began` of one layer of each unit."""
        cells = rows * FADE_DEPTH + depth
        return self.state.take(cells), self.variant.take(cells), self.began.take(cells)

    def faded(self, rows: Ints | slice, tick: float) -> Floats:
        """Return how far the newest layer has faded in, from 0 to 1."""
        return np.minimum(np.maximum((tick - self._fade_began[rows]) / self._fade_ticks[rows], 0.0), 1.0)

    def weights(self, rows: Ints | slice, tick: float) -> Floats:
        faded = self.faded(rows, tick)
        weights = self._frozen[rows] * (1 - faded[:, None])
        weights[:, 0] += faded
        return weights
