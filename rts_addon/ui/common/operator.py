"""The base class and helpers of operators, which are thin: they check, call the bridge, and report."""

from typing import Any

import bpy
from bpy.types import Context, Object, Operator

from ...bridge.migrations.unit_types import migrate_unit_types
from ...core.base.problem import Problem


class ReportingOperator(bpy.types.Operator):
    """An operator that reports a Problem as an error, never as a traceback. Subclasses write `run`."""

    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> Any:
        migrate_unit_types()  # a script may get here before any timer or handler has run
        try:
            self.run(context)
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        return {"FINISHED"}

    def run(self, context: Context) -> None:
        raise NotImplementedError


def selection(context: Context) -> list[Object]:
    return list(context.view_layer.objects.selected)


def needs(operator: type[Operator], condition: object, why_not: str) -> bool:
    """Return the condition for `poll`. If it fails, the grey button says `why_not`."""
    if not condition:
        operator.poll_message_set(why_not)
    return bool(condition)
