"""Armies to bake, and what their bakes show."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.core import Move

from tests.blender.support.armies import spawn
from tests.blender.support.baking import add_faces, script
from tests.blender.support.drawn import vertices_of
from tests.blender.support.making import box, entry, fill, ground, tag
from tests.blender.support.rigging import biped, gait, held, prop


def army(name, count, x=0, y=0, team="blue", **stats):
    top = tag("UNIT", box(name, x, y))
    bpy.ops.rts.new_unit_type()
    fill(top.rts.unit_type, **stats)
    top.rts.team = team
    return spawn(top, count, mode="INSTANCES")


def walkers(count):
    """Their hands differ by variant, and hold an axe while they walk."""
    held("Idle"), gait("Walk")
    top = biped()
    add_faces(top.children[0].data)
    axe = prop("Axe", top)
    wiring = tag("UNIT", top).rts.unit_type.wiring
    for state in ("walk", "run"):
        entry(wiring[state].props, obj=axe)
    entry(wiring["idle"].variants, action=held("Wave", value=1))
    return spawn(top, count, mode="INSTANCES")


def battle(count=12, **stats):
    """Within 8 seconds some of the pikes have died and gone."""
    ground(200)
    army("Bows", count, y=7, attack="RANGED", range=14, damage=60, cooldown=0.5, **stats)
    army("Pikes", count, y=-7, team="red")
    return script(Move(("Pikes",), (0, 7), attack=True))


def members(name):
    """By number: the matrix and the vertices of each member of a baked army that shows."""
    found = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance and instance.parent.original.get("rts_army") == name:
            matrix = np.array(instance.matrix_world)
            _, shape = found.setdefault(instance.persistent_id[1] % 500_000, (matrix, []))
            shape.append(vertices_of(instance))
    return {number: (matrix, np.concatenate(shape)) for number, (matrix, shape) in found.items()}


def show_bake(take):
    bpy.context.window.scene = take.baked_scene


def saved_size(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    return path.stat().st_size
