"""The whole job, from imported files to a fight, with the mouse and the keys."""

import os

import bpy
import numpy as np

from tests.snapshot import differences, snapshot
from tests.window import screen

DAMAGE_RED = (255, 56, 41)


def bring_in(user, file, location=(0, 0, 0), scale=1, **tag):
    yield from user.operate(bpy.ops.import_scene.gltf, filepath=f"{os.environ['PLAY_DATA']}/{file}")
    top = next(obj for obj in user.window.view_layer.objects.selected if not obj.parent)
    top.location, top.scale = location, (scale,) * 3
    yield from user.operate(bpy.ops.rts.tag, **tag)
    return top


def duplicate(user, name, location):
    yield from user.operate(bpy.ops.object.duplicate)
    top = next(obj for obj in user.window.view_layer.objects.selected if not obj.parent)
    top.name, top.location = name, location
    return top


def build_level(user):
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from user.operate(bpy.ops.mesh.primitive_plane_add, size=44)
    ground = user.window.view_layer.objects.active
    ground.data.materials.append(bpy.data.materials.new("Grass"))
    ground.active_material.diffuse_color = (0.2, 0.35, 0.1, 1)
    yield from user.operate(bpy.ops.rts.tag, role="LANDSCAPE")
    yield from bring_in(user, "props/building_home_A_blue.gltf", (-11, 6, 0), 5, role="STORE")
    yield from bring_in(user, "props/rock_single_C.gltf", (0, -4, 0), 6, role="OBSTACLE")
    tree = yield from bring_in(
        user, "props/tree_single_A.gltf", (-3, 2, 0), 5, role="FACTORY", job="CHOP_WOOD"
    )
    tree.name, tree.rts.amount = "Tree", 15
    hidden = yield from bring_in(user, "rigs/kaykit_barbarian.glb", (-3, 4.6, 0), role="UNIT")
    hidden.name = "Hidden"
    for spare in ("1H_Axe_Offhand", "2H_Axe", "Mug"):
        bpy.data.objects.remove(bpy.data.objects[spare])
    for index, (x, y) in enumerate(((-10, -3), (-8, -5), (-10.5, -6), (-7, -2))):
        yield from duplicate(user, f"Friend {index}", (x, y, 0))
    enemy = yield from duplicate(user, "Enemy", (12, 9, 0))
    enemy.rts.team = "red"
    user.window.view_layer.objects.active = enemy
    user.area.spaces.active.shading.color_type = "TEXTURE"
    yield from user.open_sidebar()
    yield from user.look_at((4, 0, 0), 50)


def select_through_the_tree(user):
    pixel = user.pixel_of("Hidden")
    origin = user.region().data.view_matrix.inverted().translation
    towards = bpy.data.objects["Hidden"].location - origin
    towards.z += 1.1
    in_front = user.window.scene.ray_cast(user.window.view_layer.depsgraph, origin, towards.normalized())[4]
    assert in_front.name == "Tree"
    yield from user.click(pixel)
    assert user.selected == {"Hidden"}
    yield from user.shot("2-selected-through-a-tree")


def stand_in_a_square(user, friends):
    yield from user.box(friends, shot="3-box")
    assert user.selected == set(friends)
    yield from user.click(user.pixel((6, -5, 0)), "RIGHTMOUSE")
    rows = user.world.units.rows(friends)
    yield from user.until(lambda: user.world.movement.travelling[rows].any(), "setting out")
    yield from user.until(
        lambda: (
            all(user.world.unit(name).state == "idle" for name in friends)
            and not user.world.movement.travelling[rows].any()
        ),
        "arriving",
    )
    position = user.world.units.position[rows]
    gaps = np.sort(np.linalg.norm(position[:, None] - position, axis=2), axis=1)[:, 1:]
    assert np.allclose(gaps / gaps.min(), (1, 1, 2**0.5), atol=0.08)
    assert np.allclose(position.mean(axis=0), (6, -5), atol=0.2)
    yield from user.shot("5-square")


def step_until(user, condition):
    """Tick by tick, so that no event slips between two frames."""
    for _ in range(900):
        with user.in_viewport():
            bpy.ops.rts.step()
        if condition():
            return
    raise AssertionError("it never happened")


def fight(user):
    yield from user.click(user.pixel_of("Enemy"), "RIGHTMOUSE")
    yield from user.key("SPACE")
    step_until(user, lambda: any(e.kind == "interrupted" and e.detail == "attack" for e in user.world.events))
    victim = next(event.subject for event in user.world.events if event.kind == "interrupted")
    assert user.world.unit(victim).state == "hit"
    yield from user.look_at((*user.world.unit(victim).position[:2], 2), 16)
    heights = []
    for name in ("6-hit-interrupts-the-swing", "7-number-rises"):
        for _ in range(3):
            yield from user.key("RIGHT_ARROW")
        above_the_bars = user.pixel_of(victim, 1.12)[1] + 6
        red = screen.where((yield from user.shot(name)), DAMAGE_RED, 12)
        heights.append(
            red[
                (red[:, 1] > above_the_bars) & (abs(red[:, 0] - user.pixel_of(victim, 1.12)[0]) < 40), 1
            ].max()
        )
    assert heights[1] > heights[0] + 2
    yield from user.key("SPACE")
    yield from user.until(lambda: not user.world.alive["red"], "the enemy's death")
    yield from user.until(lambda: user.preview.render_state.layers.progress[0, 0] == 1, "the fall")
    yield from user.shot("8-death")


def play_the_barbarians(user):
    yield from build_level(user)
    assert len(bpy.data.node_groups) == 1
    yield from user.shot("1-tagged")
    authored = snapshot()
    yield from user.push("rts.play", replay=False)
    yield from select_through_the_tree(user)
    yield from user.click(user.pixel((-3, 2, 3)), "RIGHTMOUSE")
    yield from user.until(lambda: user.world.unit("Hidden").state == "chop", "chopping")
    yield from user.shot("4-chopping")
    yield from stand_in_a_square(user, [f"Friend {index}" for index in range(4)])
    yield from user.until(lambda: user.world.stock["blue"] == {"wood": 15}, "the delivery")
    yield from fight(user)
    yield from user.key("ESC")
    assert not user.playing and not differences(authored)
    assert len(user.window.scene.rts.takes[0].orders) == 3
    yield from user.look_at((4, 0, 0), 50)
    yield from user.shot("9-stopped")
