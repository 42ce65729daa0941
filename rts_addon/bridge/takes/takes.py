"""Creates, copies, writes and reads takes, which are the recorded plays that a scene stores.

A take replays against the scene as it is now, but for the edits that were made while it was played
(`take_edits.py`). Orders point at objects, so they follow a rename.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count

import bpy
from bpy.types import Object, PropertyGroup, Scene

from ...core.base.clock import DT, to_ticks
from ...core.base.problem import Problem
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import Command, Edit, Order, with_fields
from ...core.scenario.rule_registry import Rules
from ...core.scenario.scenario import Scenario
from ..blender.change_tracker import changes
from ..blender.members import Members
from ..protocols import OrderProperties, TakeProperties
from . import order_storage
from .id_references import SceneIds
from .take_edits import EDIT, forget_unused

FILE_FORMAT = 4  # of everything that the add-on stores in a .blend
SECONDS_AFTER_LAST_ORDER = 20  # how long a take with no length of its own runs on
NO_ORDERS = "No Orders"  # the name of the one take that stands for the last play without orders


class _EditCounter:
    """Counts the user's edits of stored orders, so that a running preview can follow them."""

    def __init__(self) -> None:
        self.count = 0
        self.is_writing = False

    def note(self) -> None:
        if not self.is_writing:
            self.count += 1
            changes.note_edit()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Mark the changes made inside as the add-on's own, which do not count as edits."""
        was_writing, self.is_writing = self.is_writing, True
        try:
            yield
        finally:
            self.is_writing = was_writing


edits = _EditCounter()


def note_format(scene: Scene) -> None:
    """Record that the scene holds data of this version's file format."""
    scene.rts.file_format = max(scene.rts.file_format, FILE_FORMAT)


def current_take(scene: Scene) -> TakeProperties | None:
    takes, index = scene.rts.takes, scene.rts.take_index
    return takes[index] if 0 <= index < len(takes) else None


def require_take(scene: Scene) -> TakeProperties:
    """Return the current take, or raise a Problem if there is none."""
    if not (take := current_take(scene)):
        raise Problem(scene.name, "has no take", "Play it, or add one under Takes")
    return take


def take_with(scene: Scene, serial: int | None) -> TakeProperties | None:
    """Return the take with this serial number.

    Adding or removing a take moves the others in memory, so code that has to keep one keeps its serial.
    """
    return next((take for take in scene.rts.takes if take.serial == serial), None)


def serial_of(take: TakeProperties) -> int:
    """Return the take's serial number, which it is given on first use."""
    take.serial = take.serial or 1 + max(other.serial for other in take.id_data.rts.takes)
    return int(take.serial)


def length_of(take: TakeProperties | None) -> float:
    """Return a take's length in seconds. If orders come after its Length, it runs on past the last."""
    orders = take.orders if take else ()
    if take and take.duration > max((order.time for order in orders if order.kind != EDIT), default=0):
        return float(take.duration)
    return float(max((order.time for order in orders), default=0) + SECONDS_AFTER_LAST_ORDER)


def stored_time(tick: int) -> float:
    """Return the time that a take holds for an order of this tick."""
    return float(order_storage.to_single(tick * DT))


def unused_name(scene: Scene, wanted: str = "") -> str:
    if wanted and wanted not in scene.rts.takes:
        return wanted
    names = (f"{wanted or 'Take'} {number}" for number in count(2 if wanted else 1))
    return next(name for name in names if name not in scene.rts.takes)


def new_take(scene: Scene, name: str = "") -> TakeProperties:
    name = unused_name(scene, name)
    take = scene.rts.takes.add()
    take.name = name
    scene.rts.take_index = len(scene.rts.takes) - 1
    note_format(scene)
    return take


def copy_take(take: TakeProperties, name: str = "") -> TakeProperties:
    """Copy a take's orders, length and settings to a new current take. The bake stays with the original."""
    scene, serial = take.id_data, serial_of(take)
    copy = new_take(scene, name)
    take = next(each for each in scene.rts.takes if each.serial == serial)  # it may have moved in memory
    for key in ("duration", "bake_poses", "bake_armies", "bake_seconds", "bake_numbers", "bake_cameras"):
        setattr(copy, key, getattr(take, key))
    with edits.writing():
        for order in take.orders:
            _copy_group(order, copy.orders.add())
        for row in take.edited:
            _copy_group(row, copy.edited.add())
    return copy


def remove_orders(take: TakeProperties, should_remove: Callable[[int, OrderProperties], bool]) -> None:
    """Remove each order for which `should_remove(index, order)` holds."""
    for index in reversed([index for index, order in enumerate(take.orders) if should_remove(index, order)]):
        take.orders.remove(index)
    take.order_index = min(take.order_index, len(take.orders) - 1)
    forget_unused(take)


def release_deleted() -> None:
    """Purge the deleted objects that only orders keep in the file. The orders keep their names.

    A linked object stays: it is in no collection either while a library is missing.
    """
    scenes = list(bpy.data.scenes)
    placed = {obj for collection in bpy.data.collections for obj in collection.objects}
    placed |= {obj for scene in scenes for obj in scene.objects}
    released = set()
    with edits.writing():
        for order in (order for scene in scenes for take in scene.rts.takes for order in take.orders):
            for entry in order_storage.entity_references(order):
                obj = entry.obj
                if obj and obj not in placed and not obj.library and order.id_data.is_editable:
                    entry.name, entry.obj = obj.name_full, None
                    released.add(obj)
            model = order.building_type  # whose name the order has as its subject
            if model and model not in placed and not model.library and order.id_data.is_editable:
                order.building_type = None
                released.add(model)
    bpy.data.batch_remove({obj for obj in released if not obj.users})


@edits.writing()
def write_order(
    take: TakeProperties, command: Command, object_of: Mapping[str, Object], members: Members | None = None
) -> None:
    """Append an order to a take, without counting that as an edit by the user."""
    order_storage.write(take.orders.add(), command, object_of, members or {})


def read_orders(
    take: TakeProperties,
    scenario: Scenario,
    ids: SceneIds,
    edits: dict[int, list[Edit]],
    keyed: tuple[Edit, ...],
) -> tuple[tuple[Order, ...], list[Problem]]:
    """Return the take's playable orders, and the problems of the others. The panel lists missing objects.

    `edits` has what each order of the kind EDIT does, by its index. The scene's `keyed` edits come first.
    """
    orders = _resolved_orders(take, ids, edits, keyed)
    names = scenario.names()
    formations = set(Rules().extend(scenario).formations)
    problems: list[Problem] = []
    accepted: dict[int, Order] = {}
    # They are checked by time, since an order may name what an earlier edit has added.
    for index, order in sorted(enumerate(orders), key=lambda entry: to_ticks(entry[1].time)):
        if isinstance(order, Edit):
            formations.update(order.edit.formations)
        else:
            order = _with_known_formation(order, formations, problems)
        try:
            names.admit(order, "")
            accepted[index] = order
        except Problem as problem:
            problems.append(Problem("", problem.fault, "That order is skipped"))
    return tuple(accepted[index] for index in sorted(accepted)), problems


def _resolved_orders(
    take: TakeProperties, ids: SceneIds, edits: dict[int, list[Edit]], keyed: tuple[Edit, ...]
) -> list[Order]:
    """Return the take's orders with ids in place of objects, less those that lack units or a target."""
    orders: list[Order] = list(keyed)
    for index, order in enumerate(take.orders):
        if order.kind == EDIT:
            orders += edits[index]
        elif command := order_storage.to_command(order, ids):
            orders.append(command)
    return orders


def _with_known_formation(command: Command, formations: set[str], problems: list[Problem]) -> Command:
    """Replace a formation that has been deleted by the square, and add a problem that says so."""
    for field in command.KIND.fields_of(RuleField):
        name = getattr(command, field.name)
        if field.table == "formations" and name is not None and name not in formations:
            problems.append(Problem("", f"there is no formation {name!r}", "They stand in a square"))
            command = with_fields(command, {field.name: "square"})
    return command


def _copy_group(source: PropertyGroup, copy: PropertyGroup) -> None:
    """Copy every saved property of one property group to another, recursively."""
    for prop in source.bl_rna.properties:
        key = prop.identifier
        if key == "rna_type" or prop.is_skip_save:  # which only shows a stored one in another form
            continue
        if prop.type == "COLLECTION":
            for entry in getattr(source, key):
                _copy_group(entry, getattr(copy, key).add())
        elif prop.type == "POINTER" and prop.is_readonly:
            _copy_group(getattr(source, key), getattr(copy, key))
        else:
            setattr(copy, key, getattr(source, key))
