"""Writes the scenery that is moved, added or removed during a take, as copies with stepped keys."""

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....core.base.clock import DT
from ...scene.scene_scan import SceneScan
from ...takes.take_edits import Placements
from .context import BakeContext
from .keys import vector_keys
from .sites import copy_scenery

TOLERANCE = 1e-5


def move_scenery(
    bake: BakeContext, scan: SceneScan, placements: Placements, collection: Collection
) -> set[Object]:
    """Parent a copy of each moved object to a keyed empty. Returns the objects whose copies to follow."""
    replacements = bake.replacements
    followed: dict[Object, Object] = {}
    for obj, track in placements.items():
        # A site that empties or rises has a copy already, and a scatterer that loses instances has stand-ins.
        if obj not in bake.scenery and obj not in replacements.substitutes:
            copy_scenery(bake, scan, obj.name, obj, obj.matrix_world.translation, collection)
        if obj in bake.scenery:
            scene_unit, puppet = bake.scenery[obj]
            roots, objects = [puppet.root], puppet.objects
            pairs = zip(scene_unit.parts, objects, strict=True)
            followed |= {part.obj: copy for part, copy in pairs if not part.instanced}
        else:
            roots = objects = replacements.substitutes[obj]
        carrier = bake.mark(bpy.data.objects.new(f"{obj.name} Place (baked)", None))
        carrier.empty_display_size = 1e-4
        collection.objects.link(carrier)
        for root in roots:
            root.parent = carrier
            root.matrix_parent_inverse = obj.matrix_world.inverted_safe()
        _key_places(bake, carrier, objects, track)
    replacements.targets |= followed
    return set(followed)


def _key_places(
    bake: BakeContext, carrier: Object, children: list[Object], track: list[tuple[float, Matrix | None]]
) -> None:
    """Key the empty. While the object is absent, it has scale 0 and waits at the nearest place."""
    samples, times = bake.samples, [time for time, _ in track]
    entry = np.maximum(np.searchsorted(times, samples.frames / samples.fps + DT / 2, side="right") - 1, 0)
    last, places = next((matrix for _, matrix in track if matrix), Matrix()), []
    for _, matrix in track:
        last = matrix or last
        location, rotation, scale = last.decompose()
        places.append([location, rotation.to_euler(), scale if matrix else (0, 0, 0)])
    values, every = np.array(places)[entry], np.ones(len(entry), bool)
    for index, path in enumerate(("location", "rotation_euler", "scale")):
        setattr(carrier, path, values[0, index].tolist())
        bake.motion.key(carrier, vector_keys(path, bake.frames, values[:, index], TOLERANCE, every))
    if (absent := np.abs(values[:, 2]).max(axis=1) == 0).any():
        bake.switch_lights_off(children, absent)
