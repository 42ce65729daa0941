"""A play together with Blender's own renders and Local View."""

import os
import threading

import bpy
from bl_ext.user_default.rts_preview.bridge.stage.render_gate import is_rendering

from tests.snapshot import differences, snapshot

MODULE = "bl_ext.user_default.rts_preview"


def proxies():
    return [obj for obj in bpy.data.objects if "rts_throwaway" in obj]


def play_ending_a_play_during_render_animation(user):
    bpy.data.orphans_purge()  # saving would drop them
    yield from user.add_level()
    scene, folder = user.window.scene, os.environ["TMPDIR"]
    scene.render.engine, scene.render.filepath = "CYCLES", folder + "/frame"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 64, 40, 100
    scene.cycles.samples, scene.cycles.use_denoising, scene.frame_end = 1, False, 6
    scene.camera.constraints.new("TRACK_TO").target = bpy.data.objects["Worker"]
    oak = next(obj for obj in scene.objects if obj.rts.role == "FACTORY")
    for frame in 1, 30:  # so that a play moves the playhead, which the render counts with
        oak.keyframe_insert("location", frame=frame)
        oak.location.z += 1
    scene.frame_set(9)
    bpy.context.preferences.view.render_display_type = "NONE"
    authored, may_finish, rendered = snapshot(), threading.Event(), []

    def hold_the_last_frame(scene, _depsgraph):
        if scene.frame_current == scene.frame_end:
            may_finish.wait()

    bpy.app.handlers.frame_change_post.append(hold_the_last_frame)
    bpy.app.handlers.render_write.append(lambda scene, _: rendered.append(scene.frame_current))
    for end in (
        bpy.ops.rts.stop,
        lambda: bpy.ops.wm.save_as_mainfile(filepath=folder + "/saved.blend"),
        lambda: bpy.ops.preferences.addon_disable(module=MODULE),
    ):
        may_finish.clear()
        rendered.clear()
        yield from user.operate(bpy.ops.rts.play, paused=True)
        with user.in_viewport():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        while scene.frame_current < 2:
            yield
        with user.in_viewport():
            end()
        assert is_rendering() and proxies(), "they are kept for as long as the render may read them"
        assert not set(proxies()).intersection(scene.objects)
        may_finish.set()
        while is_rendering():
            yield
        yield from user.sleep(0.3)
        yield from user.wait()
        assert not differences(authored)
        assert (rendered, scene.frame_current) == ([1, 2, 3, 4, 5, 6], 9)
    bpy.ops.preferences.addon_enable(module=MODULE)


def play_begun_in_local_view(user):
    yield from user.add_level()
    yield from user.operate(bpy.ops.rts.play)
    count = len(user.world.units)
    yield from user.operate(bpy.ops.rts.stop)
    for obj in user.window.view_layer.objects:
        obj.select_set(obj.name.startswith("Worker"))
    yield from user.operate(bpy.ops.view3d.localview, frame_selected=False)
    yield from user.operate(bpy.ops.rts.play)
    assert len(user.world.units) == count
    bodies = [obj for obj in proxies() if obj.name.endswith("Body")]
    assert bodies and all(obj.visible_get(viewport=user.area.spaces[0]) for obj in bodies)
    yield from user.shot("local_view")
