"""A running preview: the world, its puppets and the player's selection."""

from collections import deque
from typing import Any

import numpy as np

from ..core.clock import to_ticks
from ..core.damage_numbers import Numbers
from ..core.events import Event
from ..core.orders import Command, Edit
from ..core.world import World
from . import stage, takes
from .cast import Cast
from .changes import changes
from .hierarchy import BAKED
from .props import Props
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
        self.news: deque[tuple[float, str]] = deque(maxlen=NOTICES_KEPT)  # likewise, of what has gone well
        self.complaints: dict[str, Event] = {}  # by unit: its last problem, until it has a new order
        self.looking_through: str | None = None  # the unit whose camera the view is switched to
        self.given: list[Command] = []  # by the player, as opposed to the take
        self._landscape = survey.landscape_stamp()
        self._rigs = {_objects_of(actor) for actor in survey.actors}
        self._take_serial: int | None = None
        self._objects: tuple[int, dict[int, Any], dict[str, Any]] = -1, {}, {}
        self._replayed: list[Any] = list(self.world.scenario.orders)
        self.collection = stage.set_stage(self.scene, view_layer)
        self.cast = Cast(survey, self._reader, self.collection)
        self.props = Props(self.world, survey, self.collection)
        stage.hide(
            view_layer,
            (part.obj for actor in survey.actors for part in actor.parts if not part.instanced),
            (collection for collection in self.scene.collection.children_recursive if BAKED in collection),
        )
        for refusal in takes.refusals(take, self.world.scenario, self.id_by_uid) if take else ():
            self.notify(refusal)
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
    def takes_orders(self) -> bool:
        """A kind of preview that has its own `give`, as an audition does, gets no bar and no RTS camera."""
        return type(self).give is Preview.give

    @property
    def id_by_uid(self) -> dict[int, str]:
        return self._reader.id_by_uid

    @property
    def selected_ids(self) -> tuple[str, ...]:
        return tuple(self.world.units.ids[row] for row in np.flatnonzero(self.selected))

    def objects_by_id(self) -> dict[str, Any]:
        return self._scene_objects()[1]

    def objects_by_uid(self) -> dict[int, Any]:
        return self._scene_objects()[0]

    def give(self, command: Command) -> None:
        """It goes into a new take at once, so that an export, an autosave or a crash has it."""
        given: Any = self.world.give(takes.as_stored(command))
        self.given.append(given)
        for name in getattr(given, "units", ()):
            self.complaints.pop(name, None)
        view_layer = self.view_layer
        view_layer.update()  # or a unit that a script has just deleted would still be on the list
        with changes.ignoring():  # an order is no reason to survey the scene again
            self._record(given)
            view_layer.update()

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self.world.step()
            self.numbers.step(self.world.tick, self.world.events)
            self.props.sights.step()
            for event in self.world.events:
                if event.kind == "camera":
                    self.looking_through = self.world.camera
                elif event.kind == "researched":
                    label = self.world.research(event.subject)[event.detail].label
                    self.news.append((self.world.time, f"Team {event.subject} has researched {label}"))
                elif event.kind in ("built", "repaired"):
                    self.news.append((self.world.time, f"{event.subject} is {event.kind}"))
                elif event.kind == "problem":
                    self.notify(f"{event.subject}: {event.detail}", like=event.detail)
                    if event.subject in self.world.units.row:
                        self.complaints[event.subject] = event
        self.selected &= self.world.units.alive

    def show(self, lag: float = 0.0) -> None:
        view_layer = self.view_layer
        self.moment = self.world.moment(lag)
        self.cast.show(self.moment)
        with changes.ignoring():
            self.props.show(self.moment, self.cast.height, view_layer, self.objects_by_id())
            view_layer.update()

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
            self.props.sights.expect_edit()
        self.props.learn(survey)
        self.cast.learn(self._reader)
        if self._landscape != (landscape := survey.landscape_stamp()):
            self._landscape = landscape
            self.notify("The landscape has changed. The next Play takes that in")
        self._seen = changes.revision
        return True

    def _record(self, given: Command) -> None:
        take, unwritten = self._take(), [given]
        if not take:
            take, unwritten = takes.new_take(self.scene), [*self._replayed, *self.given]
            take.serial = self._take_serial = 1 + max(other.serial for other in self.scene.rts.takes)
        for order in unwritten:
            takes.write_order(take, order, self.objects_by_id())

    def _take(self) -> Any:
        return next((take for take in self.scene.rts.takes if take.serial == self._take_serial), None)

    def _scene_objects(self) -> tuple[dict[int, Any], dict[str, Any]]:
        """By session_uid and by id. The scene is gone through once for each edit of it."""
        key = changes.revision + len(self.id_by_uid)  # both only grow
        if self._objects[0] != key:
            by_uid = {obj.session_uid: obj for obj in self.scene.objects}
            by_id = {name: by_uid[uid] for uid, name in self.id_by_uid.items() if uid in by_uid}
            self._objects = key, by_uid, by_id
        return self._objects[1:]

    def _keep_to_the_cast(self, survey: Survey) -> set[str]:
        """Leave out the units that are new or no longer match their puppets. Returns their ids."""
        changed = [actor for actor in survey.actors if _objects_of(actor) not in self._rigs]
        survey.actors = [actor for actor in survey.actors if _objects_of(actor) in self._rigs]
        for actor in changed:
            self.notify(f"{actor.obj.name} {WAITS}", like=WAITS)
        return {self._reader.id_of(actor.obj) for actor in changed}


def _objects_of(actor: Actor) -> tuple[int, ...]:
    return tuple(part.obj.session_uid for part in actor.parts)
