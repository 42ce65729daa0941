"""Audition: one rig on the spot, driven by buttons in place of orders."""

from dataclasses import dataclass, replace
from typing import Any

from bpy.types import ViewLayer

from ...core.animation.audition_driver import AuditionDriver
from ...core.base.clock import DT
from ...core.world import RenderState
from ..protocols import TakeProperties
from ..rig.hit_marker import frame_at
from ..scene.scene_scan import SceneScan
from ..storage.wiring import has_a_hit, states_of, wired_clips
from .preview import Preview


@dataclass(frozen=True)
class ShownClip:
    action: Any
    frame: int
    has_a_hit: bool


class Audition(Preview):
    """The survey has one actor. Its world stands idle, and is there to take in edits."""

    takes_orders = False

    def __init__(self, scan: SceneScan, view_layer: ViewLayer, take: TakeProperties) -> None:
        (scene_unit,) = scan.scene_units
        self.uid: int = scene_unit.obj.session_uid
        self._feet = scene_unit.size.feet
        self.travelled = 0.0  # by the moment that is shown
        self._driver: AuditionDriver | None = None
        super().__init__(scan, view_layer, take)

    @property
    def driver(self) -> AuditionDriver:
        self._driver = self._driver or AuditionDriver(self.world.units)
        return self._driver

    def showing(self) -> ShownClip | None:
        """The action that is on top, or is fading in."""
        unit: Any = next(iter(self.objects_by_id().values()), None)
        clips, layers = wired_clips(unit and unit.rts.unit_type), self.render_state.layers[0]
        mix = layers.upper if layers.upper.weight[0] else layers
        name, variant = layers.names[mix.clip[0]], mix.variant[0]
        if mix.clip[0] < 0 or variant >= len(clips.get(name, ())):
            return None
        action, state = clips[name][variant].action, states_of(unit.rts.unit_type)[name]
        return ShownClip(action, frame_at(action, float(mix.progress[0])), has_a_hit(state))

    def give(self, command: Any) -> None:
        super().notify("An audition takes no orders. Use the buttons under Audition")

    def notify(self, text: str, like: str = "") -> None:
        """The level and the other units take no part, so nothing about them is news."""

    def take_in_edits(self) -> bool:
        if edited := super().take_in_edits():
            self.advance(0)
        return edited

    def advance(self, ticks: int) -> None:
        self.world.step()
        self.driver.follow(self.world.units)
        for _ in range(ticks):
            self.driver.advance()

    def _render_state(self, lag: float) -> RenderState:
        render_state, driver = self.world.render_state(), self.driver
        render_state.position[0] = self._feet
        self.travelled = driver.travelled - driver.speed * lag * DT
        return replace(render_state, layers=driver.layers(max(driver.tick - lag, 0)))
