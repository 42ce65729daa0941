"""The window tests see one version of Blender. These check drawing and icons on the others."""

import ast
import sys
from ctypes.util import find_library
from pathlib import Path

import bpy
import gpu
import numpy as np
import pytest
from bl_ext.user_default.rts_preview import ui
from bl_ext.user_default.rts_preview.ui.drawing import display_lists, primitives
from bl_ext.user_default.rts_preview.ui.play import status_hints
from bl_ext.user_default.rts_preview.ui.properties.tag import ROLES
from mathutils import Matrix

from tests.shared_data import missing


def start_the_gpu():
    if sys.platform == "linux" and not find_library("EGL"):
        missing("needs libEGL, which Debian has in libegl1 and libgl1-mesa-dri")
    if hasattr(gpu, "init"):
        gpu.init()
        return
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
    bpy.ops.render.render()


@pytest.mark.parametrize(
    ("draw", "box"),
    [
        (lambda: primitives.rectangles([(10, 20, 30, 50)], primitives.WHITE), (10, 20, 30, 50)),
        (
            lambda: primitives.lines(np.array([[(8, 30, 0), (40, 30, 0)]], float), primitives.WHITE, 4),
            (8, 28, 40, 32),
        ),
        (lambda: primitives.specks(np.array([(20.0, 30.0)]), primitives.WHITE, 8), (16, 26, 24, 34)),
        (lambda: primitives.specks(np.array([(20.0, 30.0)]), [primitives.WHITE], 8), (16, 26, 24, 34)),
        (lambda: primitives.plate((10, 20, 30, 50), 2, primitives.WHITE), (10, 20, 30, 50)),
        (lambda: primitives.text("88", 32, 20, 20), (20, 20, 44, 35)),
    ],
    ids=["rectangles", "lines", "specks", "coloured specks", "display list", "text"],
)
def test_paint_lands_on_the_right_pixels(draw, box):
    start_the_gpu()
    canvas = gpu.types.GPUOffScreen(64, 64)
    with canvas.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.state.viewport_set(0, 0, 64, 64)
        gpu.state.depth_test_set("NONE")
        gpu.state.color_mask_set(True, True, True, True)
        gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 1))
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Translation((-1, -1, 0)) @ Matrix.Scale(1 / 32, 4))
        draw()
        pixels = gpu.state.active_framebuffer_get().read_color(0, 0, 64, 64, 4, 0, "UBYTE").to_list()
    canvas.free()
    lit = np.argwhere(np.array(pixels)[..., 0] > 128)[:, ::-1]
    assert (*lit.min(axis=0), *lit.max(axis=0) + 1) == pytest.approx(box, abs=2)


def test_a_display_list_is_recorded_once_for_a_stamp_and_may_include_another():
    log = []

    def inner():
        log.append("record inner")
        display_lists.submit(lambda: log.append("draw"))

    def outer():
        log.append("record outer")
        display_lists.draw("inner", None, inner)

    for stamp in (1, 1, 2):
        display_lists.draw("outer", stamp, outer)
    assert log == ["record outer", "record inner", "draw", "draw", "record outer", "draw"]


def test_every_icon_exists():
    used = {role[3] for role in ROLES} | {
        status_hints.icon_of(key)
        for aiming in (True, False)
        for pressed, _ in status_hints.game_hints(aiming)
        for key in pressed
    }
    for path in Path(ui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.keyword) and node.arg == "icon":
                choices = (
                    [node.value.body, node.value.orelse]
                    if isinstance(node.value, ast.IfExp)
                    else [node.value]
                )
                used |= {choice.value for choice in choices if isinstance(choice, ast.Constant)}
    known = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    assert len(used) > 30
    assert sorted(map(str, used - set(known))) == []
