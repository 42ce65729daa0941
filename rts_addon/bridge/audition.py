"""Audition: one rig on the spot, driven by buttons in place of orders."""

from dataclasses import replace
from typing import Any

from ..core.animation.rehearsal import Rehearsal
from ..core.clock import DT
from ..core.world import Moment
from .preview import Preview
from .survey import Survey


class Audition(Preview):
    """The survey has one actor. Its world stands idle, and is there to take in edits."""

    takes_orders = False

    def __init__(self, survey: Survey, view_layer: Any, take: Any) -> None:
        (actor,) = survey.actors
        self.uid: int = actor.obj.session_uid
        self._feet = actor.size.feet
        self.travelled = 0.0  # by the moment that is shown
        self._rehearsal: Rehearsal | None = None
        super().__init__(survey, view_layer, take)

    @property
    def rehearsal(self) -> Rehearsal:
        self._rehearsal = self._rehearsal or Rehearsal(self.world.units)
        return self._rehearsal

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
        self.rehearsal.follow(self.world.units)
        for _ in range(ticks):
            self.rehearsal.advance()

    def _moment(self, lag: float) -> Moment:
        moment, rehearsal = self.world.moment(), self.rehearsal
        moment.position[0] = self._feet
        self.travelled = rehearsal.travelled - rehearsal.speed * lag * DT
        return replace(moment, layers=rehearsal.layers(max(rehearsal.tick - lag, 0)))
