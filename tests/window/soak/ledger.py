"""What the scene should be: as it was authored, plus each deliberate edit, less those that were undone."""

from contextlib import contextmanager

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import BAKED, THROWAWAY
from bl_ext.user_default.rts_preview.bridge.blender.render_mask import _MARK
from bl_ext.user_default.rts_preview.bridge.blender.visibility import NOTE

from tests.snapshot import KINDS, of_object

STAMP = "edit"  # the number of the last edit, which undo and revert take back with it
# What a play is meant to write: its take, and the ids by which takes find things.
BOOKKEEPING = {"rna_type", "takes", "take_index", "file_format", "uid", "known_as", "former_names"}


class Ledger:
    def __init__(self):
        bpy.context.scene[STAMP] = 0
        self._versions, self._blocks = [_facts()], _blocks()

    @property
    def edits(self):
        return bpy.context.scene[STAMP]

    @contextmanager
    def edit(self, names=None, aspects=None):
        """Of what changes meanwhile, only these aspects of these objects are deliberate. None is any."""
        expected, before, blocks = dict(self._versions[self.edits]), _facts(), _blocks()
        bpy.context.scene[STAMP] = len(self._versions)
        self._versions.append(expected)
        yield
        after = _facts()
        for key in before.keys() | after.keys():
            name, aspect = key
            if (names is not None and name not in names) or (aspects is not None and aspect not in aspects):
                continue
            if key not in after:
                expected.pop(key, None)
            elif aspect == "hidden":  # a play hides objects, and no edit here does
                expected.setdefault(key, (False, False, False))
            elif aspect == "keys":  # a play marks what it hides, and the mark has to be gone afterwards
                expected[key] = [each for each in after[key] if each != _MARK]
            elif before.get(key) != after[key]:
                expected[key] = after[key]
        self._blocks |= _blocks() - blocks

    def faults(self):
        """To be asked while nothing plays."""
        expected, found = self._versions[self.edits], _facts()
        faults = [
            f"{key}: {_change(expected.get(key), found.get(key))}"[:300]
            for key in sorted(expected.keys() | found.keys())
            if expected.get(key) != found.get(key)
        ]
        left = _blocks(throwaway=True) | (_blocks() - self._blocks)
        left |= {
            ("note", layer.name) for scene in bpy.data.scenes for layer in scene.view_layers if NOTE in layer
        }
        return faults + [f"left behind: {block}" for block in sorted(left)]


def authored_objects():
    return [obj for obj in bpy.context.scene.objects if THROWAWAY not in obj and BAKED not in obj]


def _blocks(throwaway=False):
    blocks = ((kind, block) for kind in KINDS for block in getattr(bpy.data, kind))
    return {(kind, block.name) for kind, block in blocks if (THROWAWAY in block) == throwaway}


def _facts():
    """By name and aspect. The scene's name is empty."""
    scene, layer, types = bpy.context.scene, bpy.context.view_layer, {None: None}
    layer.update()
    facts = {("", "settings"): _settings(scene.rts), ("", "frame"): scene.frame_current}
    here = {each.name for each in (scene.collection, *scene.collection.children_recursive)}
    for obj in authored_objects():
        if (kind := obj.rts.unit_type) not in types:
            types[kind] = _settings(kind) | {"name": kind.name}
        own = of_object(obj, layer) | {"settings": _settings(obj.rts), "type": types[kind]}
        del own["selected"]
        own["collections"] = [name for name in own["collections"] if name in here]  # a bake links to it too
        facts |= {(obj.name, aspect): value for aspect, value in own.items()}
    return facts


def _settings(owner):
    found = {}
    for described in owner.bl_rna.properties:
        if (
            (key := described.identifier) in BOOKKEEPING
            or not described.is_runtime
            or key.startswith("unit_")
        ):
            continue  # those follow from the type and the size
        value = getattr(owner, key)
        if described.type == "COLLECTION":
            found[key] = [_settings(item) for item in value]
        elif isinstance(value, bpy.types.PropertyGroup):
            found[key] = _settings(value)
        elif isinstance(value, bpy.types.ID):
            found[key] = value.name
        else:
            found[key] = tuple(value) if getattr(described, "is_array", False) else value
    return found


def _change(expected, found):
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: _change(expected[key], found[key]) for key in expected if expected[key] != found[key]}
    return f"should be {expected}, and is {found}"
