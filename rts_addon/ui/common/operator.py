"""Operators are thin: they check, call the bridge, and report."""

from typing import Any

import bpy
from bpy.types import Context

from ...core.base.problem import Problem


class ReportingOperator(bpy.types.Operator):
    """Subclasses write `run`. A Problem becomes a report, never a traceback."""

    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Context) -> Any:
        try:
            self.run(context)
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        return {"FINISHED"}

    def run(self, context: Context) -> None:
        raise NotImplementedError


def selection(context: Context) -> list[Any]:
    return list(context.view_layer.objects.selected)


def needs(operator: Any, condition: Any, why_not: str) -> bool:
    """For `poll`: says why a button is grey."""
    if not condition:
        operator.poll_message_set(why_not)
    return bool(condition)
