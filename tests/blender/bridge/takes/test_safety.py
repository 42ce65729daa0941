"""A take outlasts undo, a missing library and trial plays."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.core import Move
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import add_move, box, exported, ground, play, select, tag

rts, data = bpy.ops.rts, bpy.data


def edit(**values):
    """As a user's edit, whose undo step comes before the preview's next frame."""
    for key, value in values.items():
        setattr(data.objects["Hero"].rts.unit_type, key, value)
    bpy.ops.ed.undo_push(message="Edit")


def order(x):
    session.current.preview.give(Move(("Hero",), (x, 0)))


def state():
    kind, takes = data.objects["Hero"].rts.unit_type, bpy.context.scene.rts.takes
    return kind.speed, kind.health, [([each.kind for each in t.orders], round(t.duration, 2)) for t in takes]


def test_undo_during_play_takes_back_one_order_or_edit_at_a_time():
    ground()
    tag("UNIT", box("Hero"))
    bpy.ops.ed.undo_push(message="Tagged")
    edit(speed=2)
    play()
    for step in (lambda: order(9), lambda: edit(speed=8), lambda: order(-9), lambda: edit(health=50)):
        step()
        rts.step(ticks=30)
    expected = [
        (8, 100, [(["MOVE", "EDIT", "MOVE"], 4)]),
        (8, 100, [(["MOVE", "EDIT"], 4)]),
        (2, 100, [(["MOVE"], 4)]),
        (2, 100, []),
    ]
    for each in expected:
        bpy.ops.ed.undo()
        assert state() == each and set(data.objects.keys()) == {"Ground", "Hero"}
    for each in (*expected[-2::-1], (8, 50, [(["MOVE", "EDIT", "MOVE", "EDIT"], 4)])):
        bpy.ops.ed.redo()
        assert state() == each and data.objects["Hero"].visible_get()


def test_a_short_play_does_not_shorten_a_baked_take():
    tag("UNIT", box("Hero"))
    play(120)
    rts.stop()
    rts.bake()
    rts.play(replay=False)
    rts.step(ticks=45)
    rts.stop()
    (take,) = bpy.context.scene.rts.takes
    assert take.bake and take.duration == pytest.approx(4)


def save_library(path):
    cast = data.collections.new("Cast")
    bpy.context.scene.collection.children.link(cast)
    cast.objects.link(hero := tag("UNIT", box("Hero")))
    bpy.context.scene.collection.objects.unlink(hero)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)


def test_a_save_while_a_library_is_missing_keeps_its_units_orders(tmp_path):
    save_library(library := tmp_path / "cast.blend")
    with data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Cast"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    add_move(data.objects["Hero"], (9, 0))
    bpy.ops.wm.save_as_mainfile(filepath=(level := str(tmp_path / "level.blend")))
    library.rename(tmp_path / "away")
    bpy.ops.wm.open_mainfile(filepath=level)
    bpy.ops.wm.save_mainfile()
    (tmp_path / "away").rename(library)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.open_mainfile(filepath=level)
    assert [each.move for each in exported(tmp_path).orders] == [(9, 0)]


def test_a_linked_scene_is_refused_by_name(tmp_path, capfd):
    save_library(library := tmp_path / "cast.blend")
    with data.libraries.load(str(library), link=True) as (found, wanted):
        wanted.scenes = found.scenes[:]
    bpy.context.window.scene = wanted.scenes[0]
    select(data.objects["Hero"])
    assert rts.play() == {"CANCELLED"} and "linked from a library" in capfd.readouterr().out
    for operator in (rts.add_move, rts.add_order, rts.new_take, rts.audition):
        with pytest.raises(RuntimeError, match="linked from a library"):
            operator()
    assert len(exported(tmp_path).units) == 1
