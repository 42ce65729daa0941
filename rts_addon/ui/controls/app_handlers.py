"""Ends a preview before Blender replaces or writes the file's data, and cleans up what comes back."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ...bridge.authoring.collection_tags import propagate_after_update, propagate_tags
from ...bridge.blender.caches import clear_file_caches
from ...bridge.blender.change_tracker import changes
from ...bridge.blender.versions import keep_overridden_tags
from ...bridge.migrations import unit_types as migration
from ...bridge.migrations.stale_properties import drop_stale_properties
from ...bridge.stage import stage
from ...bridge.stage.render_gate import Phase, gate
from ...bridge.takes import takes, undo_log
from ..common import scene_summary
from ..play import session


@persistent
@gate.changing()
def _before_saving(*_: object) -> None:
    session.stop_and_settle()
    takes.release_deleted()
    keep_overridden_tags()
    migration.migrate_unit_types()
    migration.detach_skill_overrides()
    drop_stale_properties()


@persistent
def _before_replacing(*_: object) -> None:
    session.stop()


@persistent
def _before_loading(*_: object) -> None:
    session.stop()
    migration.declare_retired_properties()


@persistent
def _after_failed_loading(*_: object) -> None:
    migration.remove_retired_properties()


@persistent
def _migrate(*_: object) -> None:
    migration.migrate_unit_types()


@persistent
def _after_undo(*_: object) -> None:
    migration.migrate_unit_types()
    undo_log.complete_takes()
    stage.sweep()
    propagate_tags()  # an undo step is taken before the update in which objects follow their collection
    _forget_scene()


@persistent
def _after_loading(*_: object) -> None:
    migration.migrate_unit_types()
    migration.remove_retired_properties()
    drop_stale_properties()
    stage.sweep()
    propagate_tags()
    session.last_error = ""
    clear_file_caches()
    _forget_scene()


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    revision = changes.revision
    changes.note_update(depsgraph)
    if changes.revision != revision:  # or else it is a preview's own
        migration.migrate_unit_types()  # Blender 4.2 has no handler for appending and linking
        propagate_after_update(scene, depsgraph)


@persistent
def _before_render_reads(*_: object) -> None:
    gate.pass_through(Phase.READING)


@persistent
def _after_render_reads(*_: object) -> None:
    gate.pass_through(Phase.SAMPLING)


@persistent
def _after_render(*_: object) -> None:
    gate.pass_through(Phase.OVER)


def _forget_scene() -> None:
    changes.note_everything()
    scene_summary.forget()


_HANDLERS = {
    "save_pre": _before_saving,
    "undo_pre": _before_replacing,
    "redo_pre": _before_replacing,
    "load_pre": _before_loading,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_post": _after_loading,
    "load_post_fail": _after_failed_loading,
    "depsgraph_update_post": _after_update,
    "render_init": _before_render_reads,
    "frame_change_pre": _before_render_reads,
    "render_post": _before_render_reads,  # the next frame begins with no handler of its own
    "frame_change_post": _after_render_reads,
    "render_complete": _after_render,
    "render_cancel": _after_render,
}
if hasattr(bpy.app.handlers, "blend_import_post"):
    _HANDLERS["blend_import_post"] = _migrate


def register() -> None:
    _forget_scene()  # it may have changed while nothing was listening
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    # The open file cannot be read while an add-on registers. In the background a timer never runs, and
    # keeps the `bpy` module from exiting; there the first operator migrates.
    if not bpy.app.background:
        bpy.app.timers.register(_migrate)


def unregister() -> None:
    if bpy.app.timers.is_registered(_migrate):
        bpy.app.timers.unregister(_migrate)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    clear_file_caches()
    scene_summary.forget()
