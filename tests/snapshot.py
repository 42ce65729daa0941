"""Everything that a preview has promised to leave alone, as plain data. Used with and without a window."""

import bpy

KINDS = ("objects", "collections", "scenes", "meshes", "armatures", "actions", "materials", "node_groups")


def snapshot():
    found = {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in KINDS}
    for scene in bpy.data.scenes:
        layer = scene.view_layers[0]
        layer.update()
        active = layer.objects.active
        found[f"scene {scene.name}"] = (
            active and active.name,
            scene.frame_current,
            _own_keys(scene),
            _own_keys(layer),
        )
        found |= {f"object {obj.name}": of_object(obj, layer) for obj in layer.objects}
    return found


def differences(before):
    now = snapshot()
    return {key: (before.get(key), now.get(key)) for key in before | now if before.get(key) != now.get(key)}


def handlers():
    lists = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    return {name: len(functions) for name, functions in lists.items() if isinstance(functions, list)}


def _own_keys(block):
    return sorted(set(block.keys()) - {"rts", "cycles"})


def of_object(obj, layer):
    animation = obj.animation_data
    return {
        "matrix": _numbers(obj.matrix_basis),
        "parent": obj.parent and obj.parent.name,
        "hidden": (obj.hide_get(view_layer=layer), obj.hide_viewport, obj.hide_render),
        "selected": obj.select_get(view_layer=layer),
        "data": obj.data and obj.data.name,
        "modifiers": [modifier.name for modifier in obj.modifiers],
        "collections": sorted(collection.name for collection in obj.users_collection),
        "pose": hash(tuple(_numbers(bone.matrix_basis) for bone in obj.pose.bones)) if obj.pose else None,
        "action": animation and animation.action and animation.action.name,
        "tracks": animation and hash(tuple((t.name, t.mute, len(t.strips)) for t in animation.nla_tracks)),
        "keys": _own_keys(obj),
    }


def _numbers(matrix):
    return tuple(round(value, 5) + 0 for row in matrix for value in row)
