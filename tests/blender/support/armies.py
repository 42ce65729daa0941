"""Armies to play with, and the shapes that their units show."""

import bmesh
import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.drawn import vertices_of
from tests.blender.support.making import action, bone, fill, select, tag
from tests.blender.support.rigging import biped, gait


def walker(name="Biped"):
    """A tagged biped with faces, that walks and waves while it stands."""
    if "Walk" not in bpy.data.actions:
        gait("Walk")
        action("Idle", {bone("hand", "location", 2): [(0, 0), (12, 0.4), (24, 0)]})
    armature, draft = biped(name), bmesh.new()
    draft.from_mesh(mesh := armature.children[0].data)
    for first in range(0, len(corners := list(draft.verts)), 8):
        bmesh.ops.convex_hull(draft, input=corners[first : first + 8])
    draft.to_mesh(mesh)
    return tag("UNIT", armature)


def render(path, engine, size=64):
    """[size, size, 4], as the scene's camera sees it."""
    scene = bpy.context.scene
    fill(scene.render, engine=engine, resolution_x=size, resolution_y=size, filepath=str(path))
    fill(scene.cycles, samples=4, use_denoising=False)
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(size, size, 4)
    bpy.data.images.remove(image)
    return pixels


def spawn(top, count, **detail):
    select(top)
    assert bpy.ops.rts.spawn(count=count) == {"FINISHED"}
    fill(bpy.context.scene.rts.detail, **detail)
    return top


def shapes():
    """By row: the vertices that are drawn for each unit, be it a real rig or an instance."""
    proxies, found = session.current.preview.proxies, {}
    batches = {batch.points.obj: batch for batch in proxies.batches}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if instance.object.type != "MESH" or not instance.object.data.polygons:
            continue
        if owner in batches:
            feet = session.current.preview.render_state.position[batches[owner].rows]
            row = batches[owner].rows[
                np.linalg.norm(feet - instance.matrix_world.translation, axis=1).argmin()
            ]
        elif owner.session_uid in proxies.stands_for and instance.matrix_world.median_scale > 1e-9:
            row = proxies.stands_for[owner.session_uid][0]
        else:
            continue
        found.setdefault(int(row), []).append(vertices_of(instance))
    return {row: np.concatenate(each) for row, each in found.items()}


def gap(one, other):
    """How far a vertex of either is from the other's, at most. Large shapes are spot-checked."""
    assert len(one) == len(other)
    step = len(one) // 150 + 1
    pairs = (one, other), (other, one)
    return max(np.linalg.norm(a[::step, None] - b, axis=2).min(axis=1).max() for a, b in pairs)


def as_shown(mode):
    """This moment's shapes in another detail."""
    bpy.context.scene.rts.detail.mode = mode
    bpy.ops.rts.step(ticks=0)
    return shapes()


def worst_instance_error():
    """Between instances and real rigs, in heights, of the units that could change over now."""
    preview = session.current.preview
    rigs, instances = as_shown("RIGS"), as_shown("INSTANCES")
    assert rigs.keys() == instances.keys() and not preview.proxies.rigs
    batches, layers = preview.proxies.batches, preview.render_state.layers
    rows = [row for batch in batches for row in batch.rows[batch.poses.index.agree(layers[batch.rows])]]
    return max(gap(rigs[row], instances[row]) / preview.proxies.height[row] for row in rows)
