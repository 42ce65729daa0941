"""Deletes the custom properties that Blender 5 makes of the add-on's settings when it reads a 4.x file.

Blender 5 stores registered properties apart from custom ones, and copies an older file's into both. The
custom copy never changes again, and duplicates inherit it. Blender 4.5 merges the two when it reads the file
back, which would revive every tag and setting that was cleared in between. It needs only the registered one.
"""

from itertools import chain

import bpy
from idprop.types import IDPropertyGroup

from ..authoring.tagging import UNIT_TYPE


def drop_stale_properties() -> None:
    """Call after loading, and before saving, for whatever was appended or copied from a library since."""
    if bpy.app.version < (5, 0, 0):  # the custom property is the setting itself
        return
    for block in chain(bpy.data.objects, bpy.data.collections, bpy.data.scenes):
        if block.is_editable and isinstance(block.get("rts"), IDPropertyGroup):
            del block["rts"]
    for tree in bpy.data.node_groups:
        if tree.is_editable and tree.bl_idname == UNIT_TYPE:
            for setting in tree.bl_rna.properties:
                if setting.is_runtime and setting.identifier in tree:
                    del tree[setting.identifier]
