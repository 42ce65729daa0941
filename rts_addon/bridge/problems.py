"""What the panel lists before Play. Only the lack of units stops a play; the rest have a default."""

from collections.abc import Iterator
from typing import Any

from ..core.problem import Problem
from .actions import curves_by_part
from .hierarchy import instanced_collection, owner_of, role_of
from .puppet import outside_targets
from .size import ground_boxes
from .survey import Actor, Survey, team_of
from .takes import FILE_FORMAT, current_take
from .wiring import wired_actions

NO_UNITS = Problem("", "There are no units", "Select a character and tag it as a Unit")


def find_problems(survey: Survey) -> list[Problem]:
    """A problem's subject is an object's name, where one object is at fault."""
    by_type = {actor.unit_type: actor for actor in reversed(survey.actors)}
    return [
        *_of_level(survey),
        *(problem for actor in by_type.values() for problem in _of_unit_type(actor)),
        *_of_take(survey),
    ]


def _of_level(survey: Survey) -> Iterator[Problem]:
    if survey.scene.rts.file_format > FILE_FORMAT:
        yield Problem(
            "", "This scene comes from a newer RTS Preview, so parts may not play", "Update the add-on"
        )
    if not survey.actors:
        yield NO_UNITS
        return
    if not survey.with_role("LANDSCAPE"):
        yield Problem("", "There is no landscape, so the ground is flat", "Tag the ground as Landscape")
    if survey.with_role("FACTORY") and not {team_of(a.obj) for a in survey.actors} & set(
        map(team_of, survey.with_role("STORE"))
    ):
        yield Problem("", "No unit has a store to deliver to", "Tag a building as a Store of its team")
    caravans = [actor.obj.name for actor in survey.actors if actor.obj.rts.role == "CARAVAN"]
    for name in caravans[1:]:
        yield Problem(name, f"the navigation mesh follows only {caravans[0]}", "Keep one Caravan")
    yield from _off_the_landscape(survey)
    for obj in survey.hierarchy.objects:
        collection = instanced_collection(obj)
        if collection and not owner_of(obj) and any(role_of(o) != "NONE" for o in collection.all_objects):
            yield Problem(
                obj.name, "instances tagged objects, whose tags do not count", "Tag the instance itself"
            )
    for obj in survey.hidden:
        yield Problem(obj.name, "is hidden, so it takes no part", "Unhide it, or clear its role")


def _off_the_landscape(survey: Survey) -> Iterator[Problem]:
    lands = [
        part
        for obj in survey.with_role("LANDSCAPE")
        for part in survey.hierarchy.parts(obj, survey.visibility)
    ]
    boxes = ground_boxes(lands)
    for actor in survey.actors if boxes else ():
        feet = actor.size.feet[:2]
        if not any(((box.min(axis=0) <= feet) & (feet <= box.max(axis=0))).all() for box in boxes):
            yield Problem(actor.obj.name, "stands off the landscape, and will be pushed on to it", "Move it")


def _of_unit_type(actor: Actor) -> Iterator[Problem]:
    name, unit_type = actor.obj.name, actor.unit_type
    for target in outside_targets(actor.parts):
        fault = f"its bones are constrained to {target.name}, which stays behind when it walks"
        yield Problem(name, fault, "Parent that to the unit")
    if not unit_type:
        yield Problem(
            name, "has no unit type, so it plays with defaults", "Choose one in the Unit Type panel"
        )
        return
    for wire in unit_type.wiring:
        if wire.action_name and not wire.action:
            fault = f"the action {wire.action_name}, wired to {wire.name.title()}, was deleted"
            yield Problem(name, fault, "Wire another under Animation")
    actions = wired_actions(unit_type)
    if not actions:
        yield Problem(
            name, "has no actions wired, so it moves without animation", "Wire some under Animation"
        )
    for state, action in actions.items():
        if not curves_by_part(action, actor.parts):
            fault = f"the action {action.name}, wired to {state.title()}, moves nothing on this rig"
            yield Problem(name, fault, "Wire one that was made for its bones")


def _of_take(survey: Survey) -> Iterator[Problem]:
    take = current_take(survey.scene)
    units = set(survey.with_role("UNIT"))
    targets = units | set(survey.with_role("FACTORY"))
    lost: dict[str, Any] = {}
    for order in take.orders if take else ():
        lost |= {entry.name: entry for entry in order.units if entry.obj not in units}
        if order.kind == "TARGET" and order.target.obj not in targets:
            lost[order.target.name] = order.target
    for name, entry in lost.items():
        fault = f"{take.name} has orders for it, but it is gone, hidden or untagged, so they are skipped"
        yield Problem(entry.obj.name if entry.obj else name, fault, "Bring it back, or use another take")
