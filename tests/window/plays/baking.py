"""A bake in the window shows its progress, can be cancelled, and is one undo step."""

import bpy
from bl_ext.user_default.rts_preview.bridge.armies.team_colours import linear_colour
from bl_ext.user_default.rts_preview.ui.bake.operators import RunningBake

from tests.blender.support.drawn import meshes
from tests.blender.support.making import add_move, box, fill, ground, tag
from tests.snapshot import differences, handlers, snapshot


def start(user, seconds):
    with user.in_viewport():
        assert bpy.ops.rts.bake("INVOKE_DEFAULT", True, seconds=seconds) == {"RUNNING_MODAL"}
    while not RunningBake.current.share:
        yield


def play_bake_cancel_and_undo(user):
    yield from user.add_level()
    yield from user.open_sidebar()
    authored, listening = snapshot(), handlers()

    yield from start(user, 300)
    yield from user.key("G")  # it keeps other keys from the scene
    yield from user.shot("bake-progress")
    yield from user.key("ESC")
    assert not RunningBake.current and not user.window.modal_operators and not differences(authored)

    yield from start(user, 300)
    yield from user.operate(bpy.ops.ed.undo_push, message="From another window")
    yield from user.operate(bpy.ops.ed.undo)
    yield from user.sleep(0.3)
    assert not RunningBake.current and not differences(authored) and handlers() == listening

    with user.in_viewport():
        bpy.ops.rts.bake("INVOKE_DEFAULT", True, seconds=8)
    while RunningBake.current:
        yield
    take = bpy.context.scene.rts.takes[0]
    assert sum("rts_unit" in obj for obj in take.bake.objects) == 18 and handlers() == listening
    yield from user.key("Z", ctrl=True)
    assert not differences(authored)
    yield from user.key("Z", ctrl=True, shift=True)

    take = bpy.context.scene.rts.takes[0]
    yield from user.operate(bpy.ops.rts.show_scene, uid=take.baked_scene.session_uid)
    assert user.window.scene == take.baked_scene
    worker = next(obj for obj in take.bake.objects if obj.get("rts_unit") == "Worker")
    for obj in user.window.view_layer.objects:
        obj.select_set(obj in (worker, *worker.children))
    user.window.scene.frame_set(120)
    editor = user.area
    editor.type = "NLA_EDITOR"
    editor.spaces.active.dopesheet.show_only_selected = True
    yield from user.shot("bake-strips")

    user.window.scene, editor.type = take.id_data, "VIEW_3D"
    yield from start(user, 300)
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.rts_preview")
    yield from user.sleep(0.3)
    assert not RunningBake.current and not any(obj.name.startswith("~") for obj in bpy.data.objects)


def play_bake_a_battle_of_armies(user):
    bpy.data.batch_remove(bpy.data.objects)
    with user.in_viewport():
        ground(120)
        for name, team, y in (("Bows", "blue", 22), ("Pikes", "red", -22)):
            top = tag("UNIT", box(name, 0, y))
            top.rts.team, top.color = team, linear_colour(team)
            bpy.ops.rts.new_unit_type()
            bpy.ops.rts.spawn(count=300)
        fill(bpy.data.objects["Bows"].rts.unit_type, attack="RANGED", range=16)
        add_move(top, (0, 10))
    take = bpy.context.scene.rts.takes[0]
    take.bake_seconds, user.area.spaces.active.shading.color_type = 9000, "OBJECT"
    yield from user.look_at((0, 0, 0), 80)
    yield from user.open_sidebar()
    yield from user.close_panel("Orders")  # a scrolled sidebar jumps when the Bake panel gets shorter
    yield from user.push("rts.bake")
    assert not RunningBake.current and not take.bake
    yield from user.shot("bake-too-long")

    take.bake_seconds = 600
    authored = snapshot()
    yield from user.push("rts.bake")
    while RunningBake.current.share < 0.101:
        yield
    yield from user.shot("bake-armies-progress")
    yield from user.key("ESC")
    assert not RunningBake.current and not differences(authored)

    take.bake_seconds = 6
    yield from user.operate(bpy.ops.ed.undo_push, message="Authored")
    yield from user.push("rts.bake")
    while RunningBake.current:
        yield
    yield from user.shot("bake-armies-done")
    yield from user.key("Z", ctrl=True)
    assert not differences(authored)
    yield from user.key("Z", ctrl=True, shift=True)
    yield from user.push("rts.show_scene")
    user.window.scene.frame_set(130)
    yield from user.shot("bake-armies")
    assert 550 < sum(name.startswith(("Bows", "Pikes")) for name, _ in meshes()) <= 600
