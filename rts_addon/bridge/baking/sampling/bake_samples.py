"""Plays a take, and records everything visible in arrays.

Real rigs are sampled at every frame and at every tick, so that their keys are also right between frames.
Armies keep only their place and pose, at whole frames.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from ....core.animation.layers import DEPTH, ClipBlend, Layers
from ....core.base.arrays import Bools, Floats, Ints
from ....core.base.clock import DT, TICK_RATE
from ....core.base.events import of_kind
from ....core.building_reports import BuildingReport
from ....core.render_state import RenderState
from ....core.scenario.orders import Edit, Order
from ....core.world import World
from ...props.prop_state import Chunk, PropState
from .army_samples import ArmySamples
from .census import Slots
from .marker_samples import MarkerSamples
from .number_samples import NumberSamples
from .trajectories import Trajectories

MIN_SAMPLE_GAP = 0.05  # frames. A tick as close as this to a frame gets no sample of its own
TELEPORT_DISTANCE = 0.25  # radii in one tick that a unit's velocity does not account for

# One shot at one sample. Its source is a slot.
SHOT_SAMPLE = np.dtype(
    [("sample", "i4"), ("id", "i4"), ("source", "i4"), ("position", "f4", 3), ("direction", "f4", 3)]
)


@dataclass
class ChunkSpan:
    """The range of samples for which a chunk lies unchanged."""

    chunk: Chunk
    first: int  # sample
    last: int


@dataclass
class BuildingSamples:
    """A building as it was last seen, and its progress and its fall at each sample."""

    report: BuildingReport
    progress: Floats  # [S]; 0 while it is not in play
    is_rubble: Bools  # [S]


def _empty_blend(shape: tuple[int, int]) -> ClipBlend:
    dtypes = np.int16, np.int16, np.float32, np.float32
    return ClipBlend(*(np.zeros((*shape, DEPTH), dtype) for dtype in dtypes))


class BakeSamples:
    """Steps a world through a take, and holds what each sample shows.

    It is empty until `simulate` has run. Times are sample indices, and units are known by their slots.
    """

    def __init__(
        self,
        world: World,
        slots: Slots,
        armies: Sequence[ArmySamples],
        frame_count: int,
        fps: float,
        orders: Sequence[Order],
    ) -> None:
        self.world = world
        self.slots = slots
        self.height = height = slots.table.height
        self.armies = armies
        self.fps = fps
        self.instanced = np.zeros(len(height), bool)
        for army in armies:
            self.instanced[army.rows] = True
        self.rigs: Ints = np.flatnonzero(~self.instanced)  # the slots of the others, and of buildings
        ticks = np.arange(0, (frame_count - 1) * TICK_RATE / fps) * fps / TICK_RATE
        between = ticks[(np.abs(ticks - np.round(ticks)) > MIN_SAMPLE_GAP) & bool(len(self.rigs))]
        self.frames = np.sort(np.concatenate([np.arange(frame_count), between]))  # [S], from 0
        self.chunk_spans: list[ChunkSpan] = []
        self.emptied: dict[str, int] = {}  # by Job Factory: the first sample without it
        self.risen: dict[str, Floats] = {}  # by building: [S], from 0 to 1
        self.sunk: dict[str, Floats] = {}  # by gate and fallen building: [S], from 1 to 0
        self.buildings: dict[str, BuildingSamples] = {}  # by id
        self.cuts: dict[int, str | None] = {}  # by frame: the unit that Switch Camera looks through
        self.eye_reach: dict[str, float] = {}  # the radius of each of those units
        self.pose_markers = MarkerSamples(slots.of, self.instanced)
        self.grounds = [(0, world.ground.surface)]  # each with the tick from which it is in play
        shape = len(self.frames), len(self.rigs)
        self._trajectories = Trajectories(self.frames, len(self.rigs))
        self._shown = np.empty(shape, bool)
        self._body = _empty_blend(shape)
        self._upper = _empty_blend(shape)
        self._additive: ClipBlend | None = None  # until a unit type has an additive state
        self._props = np.empty((*shape, 2), np.int16)
        self._prop_state = PropState(world)
        edits = (round(order.time * TICK_RATE) for order in orders if isinstance(order, Edit))
        self._edit_ticks = {tick + rounding for tick in edits for rounding in (-1, 0, 1)}
        self._shot_samples = [np.zeros(0, SHOT_SAMPLE)]
        self._open_spans: dict[Chunk, ChunkSpan] = {}
        self._last_feet: dict[str, Floats] = {}  # by emptied Job Factory
        self._amounts: list[tuple[str, int]] = []  # of those, to tell cheaply that none has changed

    def simulate(self, number_samples: NumberSamples | None) -> Generator[float, None, None]:
        """Play the take and record each sample. Yields the fraction that is done."""
        world = self.world
        for sample, frame in enumerate(self.frames.tolist()):
            tick = round(frame * TICK_RATE / self.fps, 6)
            while world.tick < tick and not world.winner:
                self._step(sample)
                if number_samples:
                    number_samples.step(world)
            by_row = world.render_state(lag=max(world.tick - tick, 0))
            render_state = self.slots.render_state(world, by_row)
            self._record_rigs(sample, render_state)
            if frame % 1 == 0:
                for army in self.armies:
                    army.record(int(frame), render_state)
            self._record_shots(sample, by_row)
            self._record_chunks(sample)
            self._record_sites(sample)
            self._record_buildings(sample)
            yield (sample + 1) / len(self.frames)

    def trajectories_of(self, row: int) -> tuple[Trajectories, int]:
        """Returns the trajectories that hold this unit, and its column in them."""
        for army in self.armies:
            if army.rows.start <= row < army.rows.stop:
                return army.trajectories, row - army.rows.start
        return self._trajectories, int(np.searchsorted(self.rigs, row))

    def animation_of(self, row: int) -> tuple[Layers, Bools]:
        """Returns a real rig's animation layers and whether it shows, each [S]."""
        _, column = self.trajectories_of(row)
        layers = Layers(*self._body.arrays, self._upper, self._props, self.world.clip_names, self._additive)
        return layers[:, column], self._shown[:, column]

    def shots(self) -> np.ndarray:
        """Returns every SHOT_SAMPLE, sorted by shot and then by time."""
        found = np.concatenate(self._shot_samples)
        return found[np.argsort(found["id"], kind="stable")]

    def foot_of(self, factory: str) -> Floats:
        """Returns where a Job Factory stands, or where it stood when it was emptied."""
        if factory in self._last_feet:
            return self._last_feet[factory].copy()
        place: Floats = self.world.ground.on_floors([self.world.sites.factories[factory].spec.position])[0]
        return place

    def _step(self, sample: int) -> None:
        world, units = self.world, self.world.units
        before = units.position.copy()
        if world.tick in self._edit_ticks:
            self._prop_state.expect_edit()
        world.step()
        if world.ground.surface is not self.grounds[-1][1]:
            self.grounds.append((world.tick, world.ground.surface))
        teleported, old = np.ones(len(units), bool), slice(len(before))
        unexplained = units.position[old] - before - units.velocity[old] * DT
        teleported[old] = np.hypot(*unexplained.T) > TELEPORT_DISTANCE * units.radius[old]
        teleported = self.slots.flags(world, teleported)
        self._trajectories.teleported[sample] |= teleported[self.rigs]
        for army in self.armies:
            army.trajectories.teleported[math.ceil(self.frames[sample])] |= teleported[army.rows]
        self._prop_state.step()
        self.pose_markers.record(round(world.time * self.fps), of_kind(world.events, "marker"))
        if of_kind(world.events, "camera"):
            self.cuts[math.ceil(self.frames[sample])] = name = world.camera
            self.eye_reach |= {name: units.radius.item(units.row[name])} if name else {}

    def _record_rigs(self, sample: int, render_state: RenderState) -> None:
        rows = self.rigs
        layers = render_state.layers[rows]
        self._trajectories.record(sample, render_state, rows)
        self._shown[sample], self._props[sample] = render_state.shown[rows], layers.props
        blends = [(self._body, layers), (self._upper, layers.upper)]
        if layers.additive:
            self._additive = self._additive or _empty_blend((len(self.frames), len(rows)))
            blends.append((self._additive, layers.additive))
        for whole, now in blends:
            for array, values in zip(whole.arrays, now.arrays, strict=True):
                array[sample] = values

    def _record_shots(self, sample: int, render_state: RenderState) -> None:
        if len(render_state.shots.id):
            slot_of = self.slots.by_row(self.world)
            flights = self._prop_state.flights(render_state, self.height[slot_of])
            seen = np.empty(len(render_state.shots.id), SHOT_SAMPLE)
            seen["sample"], seen["id"], seen["source"] = sample, flights.id, slot_of[flights.source]
            seen["position"], seen["direction"] = flights.position, flights.direction
            self._shot_samples.append(
                seen[~self.instanced[seen["source"]]] if self.frames[sample] % 1 else seen
            )

    def _record_chunks(self, sample: int) -> None:
        amounts = self._prop_state.chunk_amounts()
        if amounts != self._amounts:
            earlier = self._open_spans
            self._open_spans = {}
            self._amounts = amounts
            for chunk in self._prop_state.chunks():
                if chunk not in earlier:
                    self.chunk_spans.append(ChunkSpan(chunk, sample, len(self.frames) - 1))
                self._open_spans[chunk] = earlier.pop(chunk, self.chunk_spans[-1])
            for span in earlier.values():
                span.last = sample - 1

    def _record_sites(self, sample: int) -> None:
        for name in self._prop_state.emptied[len(self.emptied) :]:
            self.emptied.setdefault(name, sample)
            self._last_feet[name] = self.foot_of(name)
        for name, progress in self._prop_state.buildings().items():
            if name not in self.risen:
                self.risen[name] = (np.arange(len(self.frames)) >= sample) * 1.0  # an edit may add it
            self.risen[name][sample] = progress

    def _record_buildings(self, sample: int) -> None:
        count = len(self.frames)
        for name, share in self._prop_state.sinking().items():
            if name not in self.sunk:
                self.sunk[name] = np.ones(count)
            self.sunk[name][sample] = share
        for name, report in self.world.buildings.items():
            if name not in self.buildings:
                self.buildings[name] = BuildingSamples(report, np.zeros(count), np.zeros(count, bool))
            own = self.buildings[name]
            own.report, own.progress[sample], own.is_rubble[sample] = (
                report,
                report.progress,
                report.state == "fallen",
            )
