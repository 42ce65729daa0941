"""A running preview: the world, its puppets and the player's selection."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.clock import to_ticks
from ..core.damage_numbers import Numbers
from ..core.orders import Command, Edit, Move
from ..core.world import World
from . import stage, takes
from .cast import Cast
from .changes import changes
from .hierarchy import BAKED, Hierarchy
from .reader import Reader
from .survey import Actor, Survey

NOTICES_KEPT = 4
WAITS = "is new or has changed. The next Play takes that in"


class Preview:
    """It holds Blender's objects, so it has to end before an undo or a load. `stage.sweep` cleans up."""

    def __init__(self, survey: Survey, view_layer: Any, take: Any) -> None:
        self.scene, self._view_layer_address = survey.scene, view_layer.as_pointer()
        self._reader = Reader(survey, take)
        self.world = World(self._reader.scenario)
        self.selected = np.zeros(len(self.world.units), bool)
        self.numbers = Numbers()
        self.notices: deque[tuple[float, str]] = deque(maxlen=NOTICES_KEPT)  # game time, text
        self.given: list[Command] = []  # by the player, as opposed to the take
        self._landscape = survey.landscape_stamp()
        self._rigs = {_objects_of(actor) for actor in survey.actors}
        self._take_name: str | None = None
        self._replayed: list[Any] = list(self.world.scenario.orders)
        self.cast = Cast(survey, self._reader, stage.set_stage(self.scene, view_layer))
        stage.hide(
            view_layer,
            (part.obj for actor in survey.actors for part in actor.parts if not part.instanced),
            (collection for collection in self.scene.collection.children_recursive if BAKED in collection),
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
        """It goes into a new take at once, so that an export, an autosave or a crash has it."""
        given: Any = self.world.give(_as_stored(command))
        self.given.append(given)
        take, unwritten = self._take(), [given]
        if not take:
            take, unwritten = takes.new_take(self.scene), [*self._replayed, *self.given]
            self._take_name = take.name
        objects = self.objects_by_id()
        for order in unwritten:
            takes.write_order(take, order, objects)

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self.world.step()
            self.numbers.step(self.world.tick, self.world.events)
            for event in self.world.events:
                if event.kind == "emptied" and (obj := self.objects_by_id().get(event.subject)):
                    stage.hide(self.view_layer, Hierarchy(self.scene.objects).members(obj))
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
        now = self.world.time
        if not any(when == now and said.endswith(like or text) for when, said in self.notices):
            self.notices.append((now, text))

    def end_take(self) -> bool:
        """Cut the take off where the play ended. False if the player gave no orders, and so made none."""
        if not (take := self._take()):
            return False
        take.duration = self.world.time
        unplayed = {order.time for order in self._replayed if to_ticks(order.time) >= self.world.tick}
        for index in reversed(range(min(len(self._replayed), len(take.orders)))):
            if take.orders[index].time in unplayed:
                take.orders.remove(index)
        return True

    def take_in_edits(self) -> bool:
        """Turn what the user has changed in the scene into an order. False if nothing has changed."""
        self.view_layer.update()
        if self._seen == changes.revision:
            return False
        survey = Survey(self.scene, self.view_layer)
        if found := self._reader.changes(survey, self._keep_to_the_cast(survey)):
            self.world.give(Edit(found))
        self.cast.learn(self._reader)
        if self._landscape != (landscape := survey.landscape_stamp()):
            self._landscape = landscape
            self.notify("The landscape has changed. The next Play takes that in")
        self._seen = changes.revision
        return True

    def _take(self) -> Any:
        return self.scene.rts.takes.get(self._take_name) if self._take_name else None

    def _keep_to_the_cast(self, survey: Survey) -> set[str]:
        """Leave out the units that are new or no longer match their puppets. Returns their ids."""
        changed = [actor for actor in survey.actors if _objects_of(actor) not in self._rigs]
        survey.actors = [actor for actor in survey.actors if _objects_of(actor) in self._rigs]
        for actor in changed:
            self.notify(f"{actor.obj.name} {WAITS}", like=WAITS)
        return {self._reader.id_of(actor.obj) for actor in changed}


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
