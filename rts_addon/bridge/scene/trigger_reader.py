"""Reads a scene's triggers, field by field, from the declarations in `core/scenario/triggers.py`.

An action that names what the scene lacks is left out. A trigger with such a condition is left out whole,
since it would fire too early without it. `takes/trigger_writer.py` does the reverse.
"""

from typing import Any

from ...core.base.known_names import suggest
from ...core.base.problem import Problem
from ...core.scenario.order_kind import FlagField, NumberField, PointField, RuleField, TeamField
from ...core.scenario.orders import ACTION_KINDS, CONDITION_KINDS, Command, Trigger, with_fields
from ...core.scenario.triggers import Area, CommandField, ObjectField, RecordField, TextField, declared_fields
from ..geometry.areas import area_of
from ..protocols import OrderProperties, ReferenceProperties, TriggerProperties
from ..storage.from_properties import typed
from ..storage.rule_names import NOUNS, words
from ..storage.scene_rules import SceneRules, no_model
from ..takes.id_references import SceneIds, name_of
from ..takes.order_storage import kind_of, read_number, to_command
from .order_check import SKIPPED, OrderChecker
from .scene_scan import SceneScan

CONDITIONS = {kind.identifier: kind for kind in CONDITION_KINDS}
ACTIONS = {kind.identifier: kind for kind in ACTION_KINDS}


def subject_of(trigger: TriggerProperties) -> str:
    """Return the subject of a trigger's problems."""
    return f"{NOUNS['triggers']} {trigger.name}"


class TriggerReader:
    """Converts the stored triggers. Its problems go to those of the `SceneRules`."""

    def __init__(self, scan: SceneScan, rules: SceneRules, ids: SceneIds, has_floors: bool) -> None:
        self._scan, self._rules, self._ids, self._has_floors = scan, rules, ids, has_floors
        self._checker = OrderChecker(scan)
        self._subject = ""  # of the trigger that is being read

    def triggers(self) -> dict[str, Trigger]:
        read = {key: self._trigger(entry) for key, entry in self._rules.entries("triggers").items()}
        return {key: trigger for key, trigger in read.items() if trigger}

    def _trigger(self, entry: TriggerProperties) -> Trigger | None:
        self._subject = subject_of(entry)
        when = [self._part(each, CONDITIONS, "it never fires") for each in entry.when]
        then = [self._part(each, ACTIONS, "that action is left out") for each in entry.then]
        if not then:
            self._report("does nothing", "Give it an action under Then")
        if not all(when):
            return None
        every = typed(entry.every) if entry.use_every else None
        return Trigger(tuple(when), tuple(filter(None, then)), every, entry.times or None)

    def _report(self, fault: str, remedy: str = "") -> None:
        self._rules.problems.append(Problem(self._subject, fault, remedy or "Mend it under Triggers"))

    def _part(self, entry: Any, kinds: dict[str, Any], outcome: str) -> Any:
        """Return a condition or an action, or report why it cannot play."""
        try:
            if entry.kind not in kinds:
                raise Problem("", "has a part that only a newer version knows", "Update the add-on")
            return self._record(entry, kinds[entry.kind].part_class)
        except Problem as problem:
            fault = f"has an {problem.subject} that {problem.fault}" if problem.subject else problem.fault
            self._report(f"{fault}, so {outcome}", problem.remedy)
            return None

    def _record(self, entry: Any, record: type) -> Any:
        values = {}
        for name, field in declared_fields(record).items():
            values[name] = self._value(entry, field)
            if values[name] is None and not field.optional:
                raise Problem("", f"has no {field.label} in one of its parts")
        return record(**values)

    def _value(self, entry: Any, field: Any) -> Any:
        """Return a field's value, or None if it is empty. One that names nothing raises a Problem."""
        stored = getattr(entry, field.name)
        match field:
            case NumberField():
                number = read_number(entry, field)
                return typed(number) if isinstance(number, float) else number
            case FlagField():
                return stored
            case TeamField():
                return self._team(stored.strip() or field.default)
            case RuleField():
                return self._unit_type(getattr(entry, field.stored), stored)
            case TextField(names="groups"):
                return self._id(stored, self._ids.group(stored))
            case TextField(names="triggers"):
                return self._other_trigger(stored.strip())
            case TextField():
                return (words(stored) if field.names else stored) or None
            case ObjectField():
                return self._id(stored, self._ids.one(stored, "obstacles"))
            case CommandField():
                return self._command(stored)
            case RecordField() if field.record is Area:
                return self._area(stored)
            case RecordField():
                is_used = not field.optional or getattr(entry, f"use_{field.name}")
                return self._record(stored, field.record) if is_used else None
        raise TypeError(f"nothing reads a {field}")

    def _team(self, team: str | None) -> str | None:
        if team and not self._checker.has_team(team):
            self._report(f"names the team {team!r}, which is not here")
        return team

    def _unit_type(self, chosen: Any, name: str) -> str | None:
        found = self._ids.type_name("unit_types", chosen, name)
        if not found and (chosen or name):
            raise no_model("unit_type", chosen.name if chosen else name, "", "names")
        return found

    def _id(self, reference: ReferenceProperties, found: str | None) -> str | None:
        if not found and (name := name_of(reference)):
            raise Problem("", f"names {name}, which is gone, hidden or has another role")
        if self._checker.names_nothing(reference):
            self._report(f"names {reference.typed!r}, which no order creates")
        return found

    def _other_trigger(self, name: str) -> str | None:
        if name and not self._rules.resolve("triggers", name):
            fault = f"waits for the trigger {name!r}, which this scene does not have"
            raise Problem("", fault, suggest(name, self._rules.labels("triggers")))
        return self._rules.resolve("triggers", name) if name else None

    def _area(self, obj: Any) -> Area | None:
        if obj and obj not in self._scan.with_role("AREA"):
            raise Problem(
                "", f"names {obj.name}, which is no Area of this scene", "Tag it as one, or choose another"
            )
        return area_of(obj, self._has_floors) if obj else None

    def _command(self, order: OrderProperties) -> Command:
        kind = kind_of(order)
        lost = [
            f"names {name}, which is gone, hidden or untagged" for name in self._checker.lost_names(order)
        ]
        faults = list(self._checker.field_faults(order, in_trigger=True))
        fatal = [fault for fault, outcome in faults if outcome == SKIPPED]
        command = None if fatal else to_command(order, self._ids, in_trigger=True)
        if not (kind and command):
            raise Problem("order", next(iter(fatal + lost), "is incomplete"))
        for fault in lost:
            self._report(f"has an order that {fault}")
        changed: dict[str, Any] = {"time": 0.0}
        for field in kind.fields_of(RuleField):
            if field.table in NOUNS and (name := getattr(command, field.name)):
                changed[field.name] = self._rules.resolve(field.table, name) or field.default
        for fault, outcome in faults:
            self._report(f"has an order that {fault}, so it {outcome}")
        numbers = (*kind.fields_of(PointField), *kind.fields_of(NumberField))
        changed |= {field.name: _as_typed(getattr(command, field.name)) for field in numbers}
        return with_fields(command, changed)


def _as_typed(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_as_typed, value))
    return typed(value) if isinstance(value, float) else value
