"""The preview of one rig on the spot, which buttons drive through its states in place of orders."""

import cmath
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Action, ViewLayer

from ...core.animation.audition_driver import AuditionDriver
from ...core.base.clock import DT
from ...core.base.geometry2d import to_pairs
from ...core.editing.level_history import EditStep
from ...core.legs.treadmill import Treadmill
from ...core.scenario.orders import Edit
from ...core.world import World
from ..armies.level_of_detail import viewer_of
from ..blender.change_tracker import changes
from ..legs.foot_tracker import TickMotion
from ..rig.hit_marker import frame_at
from ..scene.scene_scan import SceneScan
from ..storage.wiring import has_a_hit, states_of, wired_clips
from .edit_watcher import EditWatcher
from .preview import Preview
from .staged_scene import StagedScene
from .unit_proxies import ALL_RIGS

# What would bring other units on to the stage, or shoot at this one.
_NO_SKIRMISH: dict[str, Any] = {"buildings": (), "spawn_points": (), "triggers": {}}
# In heights of the unit.
LEG_LENGTH = 0.5  # for the size of the stairs, if it has no legs
RAISED = 0.6  # of a treadmill that is not level


@dataclass(frozen=True)
class ShownClip:
    """The action and the frame that an audition shows, for Mark Hit Here."""

    action: Action
    frame: int
    has_a_hit: bool


class Audition(Preview):
    """Plays one unit's state machines through an `AuditionDriver`, always on a real rig.

    Its world stands idle, and is there to take in edits of the unit type. Nothing is recorded.
    """

    def __init__(self, scan: SceneScan, view_layer: ViewLayer) -> None:
        """The scan has to have a single unit. Of an army, only the tagged unit itself plays."""
        (scene_unit,) = scan.scene_units
        scan.scene_units = [replace(scene_unit, army=None)]
        super().__init__(scan, view_layer, take=None)
        self.uid: int = scene_unit.obj.session_uid
        self.travelled = 0.0  # how far the ground has gone by, at the render state
        self._feet = scene_unit.size.feet
        self._world = World(replace(self._builder.scenario, orders=(), **_NO_SKIRMISH))
        self.driver = AuditionDriver(self._world.units)
        self._watcher = EditWatcher(scan, _ignore_notice)
        self.staged = StagedScene(scan, self._builder, self._world, view_layer, _ignore_notice, ALL_RIGS)
        self.place = 0j  # where it has got to on the treadmill, at the render state
        self._walked = self._stride = 0j  # in all ticks, and in the last
        self.choose_ground("FLAT")
        self.show()
        self._watcher.catch_up()

    @property
    def world(self) -> World:
        return self._world

    def choose_ground(self, kind: str) -> None:
        """Put one of the `TREADMILLS` under the rig."""
        legs = self.proxies.own_legs
        leg_length = float(self.proxies.height[0]) * (legs[0].standing.reach if legs else LEG_LENGTH)
        self.treadmill = Treadmill(kind, cmath.exp(1j * self._world.units.heading[0]), leg_length)
        self.proxies.feet.forget()

    def shown_clip(self) -> ShownClip | None:
        """Return the action that is on top, or is fading in."""
        unit = self.objects_by_uid().get(self.uid)
        if not (unit and (unit_type := unit.rts.unit_type)):
            return None
        clips, layers = wired_clips(unit_type), self.render_state.layers[0]
        mix = next((over for over in (layers.additive, layers.upper) if over and over.weight[0]), layers)
        name, variant = layers.names[mix.clip[0]], mix.variant[0]
        if mix.clip[0] < 0 or variant >= len(clips.get(name, ())):
            return None
        action, state = clips[name][variant].action, states_of(unit_type)[name]
        return ShownClip(action, frame_at(action, float(mix.progress[0])), has_a_hit(state))

    def take_in_edits(self, hold_new: bool = True) -> bool:
        if edited := super().take_in_edits(hold_new=True):  # no other unit ever joins
            self.advance(0)
        return edited

    def advance(self, ticks: int) -> None:
        self._world.step()  # which applies a pending edit
        self.driver.follow(self._world.units)
        for _ in range(ticks):
            self.driver.advance()
            self._stride = self.driver.speed * DT * complex(*self.driver.direction) * self.treadmill.ahead
            self._walked += self._stride
            self._plant_feet()

    def show(self, lag: float = 0.0) -> None:
        view_layer, world, driver = self.view_layer, self._world, self.driver
        self.render_state = replace(
            world.render_state(), layers=driver.layers(max(driver.tick - lag, 0)), lag=lag
        )
        self.travelled = driver.travelled - driver.speed * lag * DT
        self.render_state.position[0], self.render_state.tilt[0] = self._feet, 0
        self.render_state.odometer[0, 0] = self.travelled
        if self.treadmill.gradient:  # clear of the scene's own ground
            self.render_state.position[0, 2] += RAISED * self.proxies.height[0]
        self.place = self._walked - self._stride * lag
        on_the_treadmill = self.place.real, self.place.imag, self.treadmill.ramp(np.array(self.place))
        self.proxies.feet.travel = on_the_treadmill - self.render_state.position[0]
        self._plant_feet()
        with changes.ignoring():
            nobody = np.zeros(len(world.units), bool)
            self.proxies.show(self.render_state, world, viewer_of(self.scene.camera), nobody)
            self.staged.show_scenery(world, self.render_state, view_layer, self.objects_by_id(), nobody)
            view_layer.update()

    def _plant_feet(self) -> None:
        driver, treadmill, units = self.driver, self.treadmill, self._world.units
        place = np.array([self._walked])
        motion = TickMotion(
            driver.tick,
            units.ids,
            to_pairs(place),
            treadmill.ramp(place),
            units.heading,
            partial(driver.layers, driver.tick),
            lambda points, _z, _units: treadmill.heights(points),
        )
        self.proxies.feet.follow(motion)

    def _apply_edit(self, step: EditStep) -> None:
        if order := self._builder.edit_order(step):
            self._world.give(Edit(replace(order.edit, remove=(), **_NO_SKIRMISH)))


def _ignore_notice(text: str, like: str = "") -> None:
    """The level and the other units take no part in an audition, so notices about them are dropped."""
