"""What is wrong with a unit's rig or its wiring."""

from collections.abc import Iterator

from ..core.problem import Problem
from .actions import curves_by_part
from .puppet import outside_targets
from .survey import Actor
from .wiring import wired_actions


def rig_problems(actor: Actor) -> Iterator[Problem]:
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
