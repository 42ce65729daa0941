"""Conditions for the `poll` of operators that start a preview, or work on the running one."""

from bpy.types import Context, Operator

from ...bridge.checks.scene_check import LINKED_SCENE, is_linked
from ..common.operator import ReportingOperator, needs
from . import session


def is_playing(operator: type[Operator]) -> bool:
    return needs(operator, session.current, "No preview is playing")


def is_a_game(operator: type[Operator]) -> bool:
    why_not = "An audition has no take and takes no orders"
    return is_playing(operator) and needs(operator, session.game(), why_not)


def in_playable_mode(operator: type[Operator], context: Context) -> bool:
    return needs(operator, context.mode in session.PLAYABLE_MODES, "Switch to Object Mode or Pose Mode first")


def is_editable(operator: type[Operator], context: Context) -> bool:
    """Whether the scene can hold takes. Python could write to a linked one, but that would not be saved."""
    return needs(operator, not is_linked(context.scene), str(LINKED_SCENE))


class OnEditableScene(ReportingOperator):
    """The base of the operators that write to the scene, and need nothing else."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context)
