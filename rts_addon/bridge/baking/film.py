"""Plays a take, and keeps all that there is to see of it in arrays.

It is sampled at every frame and at every tick, so that what is made of it is also right between frames.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.animation.layers import DEPTH, Layers, Mix
from ...core.arrays import Floats
from ...core.clock import DT, TICK_RATE
from ...core.damage_numbers import Number, Numbers
from ...core.world import Moment, World
from ..sights import Chunk, Sights

NEAR = 0.05  # frames. A tick as close as this to a frame gets no sample of its own
LEAP = 0.25  # radii in one tick that a unit's velocity does not account for


@dataclass(eq=False)
class Sighting:
    """A shot or a chunk, from its first sample to its last."""

    of: Any  # the shooter's row, or the resource
    samples: list[int] = field(default_factory=list)
    poses: list[tuple[float, ...]] = field(default_factory=list)  # position, Euler angles and size

    def add(self, sample: int, *pose: float) -> None:
        if self.poses[-2:] == [pose, pose]:
            self.samples[-1] = sample
        else:
            self.samples.append(sample)
            self.poses.append(pose)


class Film:
    """It is empty until `shoot` has run. Arrays are [sample, unit, ...], and a moment is a sample's index."""

    def __init__(self, world: World, height: Floats, frame_count: int, fps: float) -> None:
        self.world, self.height, self.fps = world, height, fps
        ticks = np.arange(0, (frame_count - 1) * TICK_RATE / fps) * fps / TICK_RATE
        between = ticks[np.abs(ticks - np.round(ticks)) > NEAR]
        self.frames = np.sort(np.concatenate([np.arange(frame_count), between]))  # [S], from 0
        shape = len(self.frames), len(world.units)
        self.position = np.empty((*shape, 3), np.float32)
        self.heading = np.empty(shape, np.float32)  # it counts whole turns, so that nothing spins
        self.shown = np.empty(shape, bool)
        self.leapt = np.zeros(shape, bool)  # since the sample before, as in a teleport
        self.shots: dict[int, Sighting] = {}
        self.chunks: dict[str, Sighting] = {}
        self.emptied: dict[str, int] = {}  # by Job Factory: the first sample without it
        self.risen: dict[str, Floats] = {}  # by building: [S], from 0 to 1
        self.numbers: list[Number] = []
        self.cuts: dict[int, str | None] = {}  # by frame: the unit that Switch Camera looks through
        kinds = np.int16, np.int16, np.float32, np.float32
        self._body, self._upper = (Mix(*(np.zeros((*shape, DEPTH), kind) for kind in kinds)) for _ in "12")
        self._props = np.empty((*shape, 2), np.int16)
        self._sights, self._floating = Sights(world), Numbers()
        self._lying: list[Chunk] = self._sights.chunks()

    @property
    def layers(self) -> Layers:
        return Layers(*self._body.arrays, self._upper, self._props, tuple(self.world.animator.names))

    def shoot(self) -> Iterator[float]:
        """Yields the share that is done."""
        world = self.world
        for sample, frame in enumerate(self.frames.tolist()):
            tick = round(frame * TICK_RATE / self.fps, 6)
            while world.tick < tick:
                self._step(sample)
            moment = world.moment(lag=world.tick - tick)
            self._note_units(sample, moment)
            self._note_things(sample, moment)
            yield (sample + 1) / len(self.frames)

    def _step(self, sample: int) -> None:
        world, units = self.world, self.world.units
        before = units.position.copy()
        world.step()
        unexplained = units.position - before - units.velocity * DT
        self.leapt[sample] |= np.hypot(*unexplained.T) > LEAP * units.radius
        self._sights.step()
        self._lying = self._sights.chunks()
        kinds = {event.kind for event in world.events}
        if kinds & {"health", "delivered"}:
            earlier = set(self._floating)
            self._floating.step(world.tick, world.events)
            self.numbers += [number for number in self._floating if number not in earlier]
        if "camera" in kinds:
            self.cuts[math.ceil(self.frames[sample])] = world.camera

    def _note_units(self, sample: int, moment: Moment) -> None:
        self.position[sample], self.shown[sample] = moment.position, moment.shown
        turns = np.round((self.heading[sample - 1] - moment.heading) / math.tau) if sample else 0
        self.heading[sample] = moment.heading + turns * math.tau
        self._props[sample] = moment.layers.props
        for whole, now in ((self._body, moment.layers), (self._upper, moment.layers.upper)):
            for array, values in zip(whole.arrays, now.arrays, strict=True):
                array[sample] = values

    def _note_things(self, sample: int, moment: Moment) -> None:
        if len(moment.shots.id):
            flights = self._sights.flights(moment, self.height)
            columns = flights.id, flights.source, flights.position, flights.direction
            for key, source, position, (x, y, z) in zip(*(c.tolist() for c in columns), strict=True):
                turn = 0, -math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
                self.shots.setdefault(key, Sighting(source)).add(sample, *position, *turn, 1)
        for chunk in self._lying:
            sighting = self.chunks.setdefault(chunk.id, Sighting(chunk.resource))
            sighting.add(sample, *chunk.position, 0, 0, chunk.heading, chunk.size)
        for name in self._sights.emptied[len(self.emptied) :]:
            self.emptied.setdefault(name, sample)
        for name, progress in self._sights.buildings().items():
            if name not in self.risen:
                self.risen[name] = np.ones(len(self.frames))
            self.risen[name][sample] = progress
