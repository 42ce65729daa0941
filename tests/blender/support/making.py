"""Small scenes, made as a user would make them."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.blender.versions import new_action
from bl_ext.user_default.rts_preview.core import load_scenario
from bl_ext.user_default.rts_preview.ui.common import scene_summary
from bl_ext.user_default.rts_preview.ui.play import session


def select(*objects):
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0] if objects else None


def tag(role, *objects, **more):
    select(*objects)
    assert bpy.ops.rts.tag(role=role, **more) == {"FINISHED"}
    return objects[0]


def box(name, x=0, y=0, size=(1, 1, 2), z=0):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, y, z + size[2] / 2), scale=size)
    bpy.context.object.name = name
    return bpy.context.object


def empty(name, **settings):
    obj = bpy.data.objects.new(name, None)
    for key, value in settings.items():
        setattr(obj, key, value)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def ground(size=60):
    bpy.ops.mesh.primitive_plane_add(size=size)
    bpy.context.object.name = "Ground"
    return tag("LANDSCAPE", bpy.context.object)


def rig(name="Rig", x=0):
    """An armature with the bones `body` and `arm`, and a skinned box."""
    bpy.ops.object.armature_add(location=(x, 0, 0), enter_editmode=True)
    armature = bpy.context.object
    armature.name, armature.data.edit_bones[0].name = name, "body"
    arm = armature.data.edit_bones.new("arm")
    arm.head, arm.tail, arm.parent = (0, 0, 1), (1, 0, 1), armature.data.edit_bones["body"]
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = box(f"{name} Skin")
    skin.parent = armature
    skin.vertex_groups.new(name="body").add(range(8), 1, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    return armature


def action(name, curves, made_for="Other"):
    """`curves` maps (data path, index) to its keys, as (frame, value)."""
    made, fcurves = new_action(name, made_for)
    for (path, index), keys in curves.items():
        curve = fcurves.new(path, index=index)
        for frame, value in keys:
            curve.keyframe_points.insert(frame, value).interpolation = "LINEAR"
    return made


def bone(name, attribute, index):
    return f'pose.bones["{name}"].{attribute}', index


def load(relative):
    """Imports a file of the test data, and returns what that selects."""
    from tests.shared_data import shared_file  # it needs pytest, which the window plays lack

    path = str(shared_file(f"data/{relative}"))
    if path.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        (bpy.ops.import_scene.fbx if path.endswith(".fbx") else bpy.ops.import_scene.gltf)(filepath=path)
    return list(bpy.context.selected_objects)


def add_move(obj, target, **more):
    select(obj)
    bpy.ops.rts.add_move(target=target, **more)


def play(ticks=0):
    assert bpy.ops.rts.play() == {"FINISHED"}
    bpy.ops.rts.step(ticks=ticks)
    return session.current.preview


def puppet(name):
    preview = session.current.preview
    return preview.proxies.puppets[preview.world.units.row[name]]


def baked(name):
    return next(obj for obj in bpy.data.objects if obj.get("rts_unit") == name)


def problems():
    bpy.context.view_layer.update()
    return [str(problem) for each in scene_summary.view(bpy.context).problems.values() for problem in each]


def points(objects):
    """Every deformed vertex, in the world."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(depsgraph) for obj in objects if obj.type == "MESH"]
    return np.array([obj.matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices])


def rule(kind, name, **settings):
    """A job type, ability, formation or topic of the scene's own."""
    bpy.ops.rts.add_rule(kind=kind, name=name)
    return fill(getattr(bpy.context.scene.rts, kind.lower())[-1], **settings)


def fill(owner, **settings):
    for key, value in settings.items():
        setattr(owner, key, value)
    return owner


def entry(entries, **settings):
    return fill(entries.add(), **settings)


def curve(name, kind, corners, cyclic=False):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    knots = spline.bezier_points if kind == "BEZIER" else spline.points
    knots.add(len(corners) - 1)
    for knot, (x, y) in zip(knots, corners, strict=True):
        if kind == "BEZIER":
            fill(knot, co=(x, y, 0), handle_left_type="AUTO", handle_right_type="AUTO")
        else:
            knot.co = x, y, 0, 1
    fill(spline, use_cyclic_u=cyclic, order_u=3)
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def exported(folder):
    bpy.ops.rts.export_scenario(filepath=str(folder / "exported.json"))
    return load_scenario(folder / "exported.json")


def new_collection(name, *objects, in_scene=True):
    made = bpy.data.collections.new(name)
    if in_scene:
        bpy.context.scene.collection.children.link(made)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        made.objects.link(obj)
    return made


def walking_box(name="Hero", y=0):
    unit = tag("UNIT", box(name, 0, y))
    add_move(unit, (8, y))
    return unit


def camera(**settings):
    obj = fill(bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera")), **settings)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.scene.camera = obj
    return obj
