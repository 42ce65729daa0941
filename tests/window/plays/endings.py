"""However a preview ends, the scene and the view are as authored, and nothing is left running."""

import os
from pathlib import Path

import bpy
from bl_ext.user_default.rts_preview.ui.common.viewport import viewports
from bl_ext.user_default.rts_preview.ui.controls import modal_operator
from bl_ext.user_default.rts_preview.ui.play import camera, session

from tests.snapshot import differences, handlers, snapshot

MODULE = "bl_ext.user_default.rts_preview"


def authored_demo(user):
    bpy.data.orphans_purge()  # saving would drop them
    yield from user.add_level()
    yield from user.operate(bpy.ops.ed.undo_push, message="Authored")
    return snapshot(), handlers(), user.view()


def get_going(user):
    camera.SECTION.values().use, own = True, user.view()
    yield from user.operate(bpy.ops.rts.play)
    yield from user.until(lambda: user.world.units.velocity.any(), "the first step")
    assert user.view() != own


def ended_cleanly(user, authored):
    yield from user.wait(4)
    running = user.playing, list(user.window.modal_operators), modal_operator._timers
    assert running == (False, [], [])
    changed, listening = differences(authored[0]), handlers()
    assert not changed and listening == authored[1]
    if viewports(user.window):
        assert user.view() == authored[2]


def play_undo_save_revert_and_disable(user):
    authored = yield from authored_demo(user)
    yield from get_going(user)
    yield from user.key("Z", ctrl=True)
    yield from ended_cleanly(user, authored)
    yield from get_going(user)
    yield from user.key("Z", ctrl=True, shift=True)
    yield from ended_cleanly(user, authored)
    yield from get_going(user)
    yield from user.operate(bpy.ops.wm.save_as_mainfile, filepath=os.environ["TMPDIR"] + "/saved.blend")
    yield from ended_cleanly(user, authored)
    yield from get_going(user)
    bpy.ops.wm.revert_mainfile()
    yield from ended_cleanly(user, authored)
    yield from get_going(user)
    bpy.ops.preferences.addon_disable(module=MODULE)
    yield from user.click((400, 400), "F13")  # Blender drops an unregistered operator on the next event
    assert not differences(authored[0])
    bpy.ops.preferences.addon_enable(module=MODULE)
    yield from ended_cleanly(user, authored)
    yield from get_going(user)


def play_errors_in_a_tick_and_in_a_draw(user):
    authored = yield from authored_demo(user)
    user.expected_tracebacks = 2
    for spoil in (
        lambda: setattr(user.world.movement, "step", lambda: 1 / 0),
        lambda: setattr(session.current, "box", (user.region().as_pointer(), "no", "corners")),
    ):
        yield from get_going(user)
        spoil()
        yield from user.wait(3)
        yield from user.move((50, 50))  # away from the report's pop-up
        yield from user.sleep(0.5)
        yield from user.move((900, 700))
        yield from ended_cleanly(user, authored)
        assert "error" in session.last_error
    yield from user.open_sidebar()
    yield from user.shot("error")
    yield from get_going(user)


def play_closing_the_area_or_the_window_or_leaving_the_scene(user):
    authored = yield from authored_demo(user)
    yield from get_going(user)
    yield from user.key("SPACE", ctrl=True)  # maximising the area is no end
    assert user.playing and user.window.screen.show_fullscreen
    yield from user.key("SPACE", ctrl=True)
    (area := user.area).type = "TEXT_EDITOR"
    yield from ended_cleanly(user, authored)
    area.type = "VIEW_3D"
    yield from get_going(user)
    user.window.scene = bpy.data.scenes["Scene"]
    yield from ended_cleanly(user, authored)
    user.window.scene = bpy.data.scenes["Practice"]

    yield from user.operate(bpy.ops.wm.window_new)
    for operator in (bpy.ops.rts.play, bpy.ops.wm.window_close):
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
            operator()
        yield from user.wait(4)
        assert user.playing == (operator.idname_py() == "rts.play")
    yield from ended_cleanly(user, authored)


def play_a_paused_preview_autosaves_the_authored_scene(user):
    paths = bpy.context.preferences.filepaths
    paths.use_auto_save_temporary_files, paths.auto_save_time = True, 1
    authored = yield from authored_demo(user)
    yield from get_going(user)
    yield from user.key("SPACE")
    tick = user.world.tick
    for _ in range(150):
        if saved := list(Path(os.environ["TMPDIR"]).glob("*autosave.blend")):
            break
        yield from user.sleep(1)
    yield from user.sleep(1)
    assert saved and not bpy.data.objects["Worker Body"].visible_get()
    yield from user.key("RIGHT_ARROW")
    assert user.world.tick == tick + 1
    bpy.ops.preferences.addon_disable(module=MODULE)  # or it would clean the file while opening it
    bpy.ops.wm.open_mainfile(filepath=str(saved[0]))
    yield from user.wait()
    assert not differences(authored[0])
