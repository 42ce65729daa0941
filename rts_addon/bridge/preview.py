"""A running preview: the world, its puppets and the player's selection."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.clock import to_ticks
from ..core.damage_numbers import Numbers
from ..core.orders import Command, Edit, Move
from ..core.world import World
from . import takes
from .cast import Cast
from .changes import changes
from .hierarchy import BAKED, Hierarchy
from .problems import NO_UNITS
from .reader import Reader
from .stage import Stage
from .survey import Actor, Survey

NOTICES_KEPT = 4


class Preview:
    """It holds Blender's objects, so it has to end before an undo or a load. `stage.sweep` cleans up."""

    def __init__(self, scene: Any, view_layer: Any, take: Any) -> None:
        self.scene, self._view_layer_address = scene, view_layer.as_pointer()
        survey = Survey.now(scene, view_layer)
        if not survey.actors:
            raise NO_UNITS
        self._reader = Reader(survey, take)
        self.world = World(self._reader.scenario)
        self.selected = np.zeros(len(self.world.units), bool)
        self.numbers = Numbers()
        self.notices: deque[tuple[float, str]] = deque(maxlen=NOTICES_KEPT)  # game time, text
        self.given: list[Command] = []  # by the player, as opposed to the take
        self._landscape = survey.landscape_stamp()
        self._rigs = {_objects_of(actor) for actor in survey.actors}
        self.stage = Stage(scene, view_layer)
        self.cast = Cast(survey, self._reader, self.stage)
        self.stage.hide(
            (part.obj for actor in survey.actors for part in actor.parts if not part.instanced),
            (collection for collection in scene.collection.children_recursive if BAKED in collection),
        )
        self.show()
        self._seen = changes.revision

    @property
    def view_layer(self) -> Any:
        """Looked up each time: a held view layer that the user deletes would crash Blender."""
        for view_layer in self.scene.view_layers:
            if view_layer.as_pointer() == self._view_layer_address:
                return view_layer
        raise ReferenceError("the view layer has been removed")

    @property
    def id_by_uid(self) -> dict[int, str]:
        return self._reader.id_by_uid

    @property
    def selected_ids(self) -> tuple[str, ...]:
        return tuple(self.world.units.ids[row] for row in np.flatnonzero(self.selected))

    def objects_by_id(self) -> dict[str, Any]:
        return {
            self.id_by_uid[o.session_uid]: o for o in self.scene.objects if o.session_uid in self.id_by_uid
        }

    def give(self, command: Command) -> None:
        given: Any = self.world.give(_as_stored(command))
        self.given.append(given)

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self.world.step()
            self.numbers.step(self.world.tick, self.world.events)
            for event in self.world.events:
                if event.kind == "emptied" and (obj := self.objects_by_id().get(event.subject)):
                    self.stage.hide(Hierarchy(self.scene.objects).members(obj))
                elif event.kind == "problem":
                    self.notify(f"{event.subject}: {event.detail}", like=event.detail)
        self.selected &= self.world.units.alive

    def show(self, lag: float = 0.0) -> None:
        self.moment = self.world.moment(lag)
        self.cast.show(self.moment)
        with changes.ignoring():
            self.view_layer.update()

    def notify(self, text: str, like: str = "") -> None:
        """Fifty units with one problem make one notice."""
        if not (
            self.notices
            and self.notices[-1][0] == self.world.time
            and self.notices[-1][1].endswith(like or text)
        ):
            self.notices.append((self.world.time, text))

    def keep_take(self) -> bool:
        """Store what was played as a new take, if the player gave any orders."""
        if not self.given:
            return False
        replayed: list[Any] = [o for o in self.world.scenario.orders if to_ticks(o.time) < self.world.tick]
        take, objects = takes.new_take(self.scene), self.objects_by_id()
        take.duration = self.world.time
        for command in sorted([*replayed, *self.given], key=lambda command: to_ticks(command.time)):
            takes.write_order(take, command, objects)
        return True

    def take_in_edits(self) -> bool:
        """Turn what the user has changed in the scene into an order. False if nothing has changed."""
        self.view_layer.update()
        if self._seen == changes.revision:
            return False
        survey = Survey(self.scene, self.view_layer)
        self._keep_to_the_cast(survey)
        if found := self._reader.changes(survey):
            self.world.give(Edit(found))
        self.cast.learn(self._reader)
        if self._landscape != (landscape := survey.landscape_stamp()):
            self._landscape = landscape
            self.notify("The landscape has changed. The next Play takes that in")
        self._seen = changes.revision
        return True

    def _keep_to_the_cast(self, survey: Survey) -> None:
        """A unit that is new, or has other objects than its puppet, has to wait for the next Play."""
        playing = []
        for actor in survey.actors:
            if _objects_of(actor) in self._rigs:
                playing.append(actor)
            else:
                self.notify(f"{actor.obj.name} joins at the next Play", like="joins at the next Play")
        survey.actors = playing


def _objects_of(actor: Actor) -> tuple[int, ...]:
    return tuple(part.obj.session_uid for part in actor.parts)


def _as_stored(command: Command) -> Command:
    """A take stores single floats. Playing the same ones now makes its replay the same, bit for bit."""
    if not isinstance(command, Move):
        return command
    x, y, facing, width, speed = (
        None if value is None else float(np.float32(value))
        for value in (*command.move, command.facing, command.width, command.speed)
    )
    return replace(command, move=(x or 0.0, y or 0.0), facing=facing, width=width, speed=speed)
