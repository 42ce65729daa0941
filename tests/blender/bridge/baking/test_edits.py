"""The baked scene shows scenery where and when it was watched, if it was edited during play."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core import Move, Target

from tests.blender.support.baking import go_to
from tests.blender.support.drawn import meshes
from tests.blender.support.making import box, empty, entry, fill, ground, play, select, tag
from tests.snapshot import differences, snapshot


def bounds(frame, name):
    """The lowest and highest corner of what shows under this name, or None."""
    go_to(frame)
    shapes = [
        shape for drawn, shape in meshes() if drawn.endswith(name) and np.ptp(shape, axis=0).max() > 0.01
    ]
    assert len(shapes) <= 1
    return np.array([shapes[0].min(axis=0), shapes[0].max(axis=0)]) if shapes else None


def test_scenery_that_was_moved_added_hidden_and_deleted_comes_and_goes():
    ground(40)
    entry(bpy.context.scene.rts.stock, name="wood", amount=20)
    tag("UNIT", box("Hero"), box("Mason", -4, 2))
    rock, moss = tag("OBSTACLE", box("Rock", 5, 5)), box("Moss", 5, 5, z=2)
    moss.parent, moss.matrix_parent_inverse = rock, rock.matrix_basis.inverted()
    wall, fence = tag("OBSTACLE", box("Wall", 8, -5)), tag("OBSTACLE", box("Fence", 9, 9))
    empty("Sign").constraints.new("COPY_LOCATION").target = rock
    preview, home = play(), bpy.context.scene
    preview.give(Move(("Hero",), (9, 0)))
    bpy.ops.rts.step(ticks=30)
    rock.location.y = 8
    fence.hide_set(True)
    select(wall)
    bpy.ops.object.delete()
    fill(tag("FACTORY", box("Hut", -4, 4, (2, 2, 3)), job="BUILD").rts, amount=3, per_stroke=1)
    bpy.ops.rts.step(ticks=2)
    preview.give(Target(("Mason",), "Hut"))
    bpy.ops.rts.step(ticks=10)
    bpy.ops.rts.stop()
    authored = snapshot()

    bpy.ops.rts.bake(seconds=9)
    bpy.context.window.scene = home.rts.takes[0].baked_scene
    for name in ("Rock", "Moss"):
        assert [bounds(frame, name).mean(axis=0)[1] for frame in (23, 26)] == pytest.approx([5, 8])
    assert bpy.data.objects["Sign (baked)"].constraints[0].target.name == "Rock (baked):Rock"
    for name in ("Wall", "Fence"):
        assert bounds(23, name) is not None and bounds(26, name) is None
    assert all(bounds(frame, "Hut") is None for frame in (0, 23, 24, 25, 26))
    heights = [hut[1, 2] for frame in range(30, 216, 8) if (hut := bounds(frame, "Hut")) is not None]
    assert heights == sorted(heights) and heights[0] < heights[-1] == pytest.approx(3)
    bpy.context.window.scene = home
    bpy.ops.rts.remove_bake()
    assert not differences(authored)
