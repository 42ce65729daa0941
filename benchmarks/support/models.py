"""The rigs and props of the Blender benchmarks: third-party files, or generated models in their place.

The generated rig is the soldier of the demos. It arrives untagged and with loose actions, as an import
does. This module reaches the add-on only through its operators, so it serves an installed copy too.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context

KNIGHT_FILE, KNIGHT_HEIGHT = "rigs/quaternius_knight.fbx", 5.6
RIG_FILES = (
    "rigs/kaykit_barbarian.glb",
    "rigs/kaykit_anim_movementbasic.glb",
    "rigs/mesh2motion_kaiju.glb",
    "rigs/kenney_character/character.glb",
    "rigs/khronos_fox.glb",
    "rigs/quaternius_knight.blend",
    KNIGHT_FILE,
)
GENERATED_HEIGHTS = (1.1, KNIGHT_HEIGHT, 75)  # the range of the third-party rigs
SOLDIER_HEIGHT = 1.9  # in the demos
# Each prop's file name, and the frustum that stands in for it: sides, lower radius, upper radius, height.
PROPS = {
    "tree_single_A": (8, 0.28, 0.02, 1.2),
    "tree_single_A_cut": (8, 0.08, 0.07, 0.15),
    "rock_single_C": (6, 0.17, 0.1, 0.2),
    "building_lumbermill_blue": (4, 0.9, 0.7, 1.3),
    "building_home_A_blue": (4, 0.55, 0.45, 0.93),
}
PROP_FILES = tuple(f"props/{name}.gltf" for name in PROPS)


@dataclass(frozen=True)
class RigSource:
    """A rig that a benchmark can load: a third-party file, or else the generated soldier at some height."""

    file: Path | None = None
    height: float = KNIGHT_HEIGHT

    @property
    def name(self) -> str:
        return self.file.name if self.file else f"generated soldier, {self.height} tall"

    def load(self) -> None:
        """Bring it into the scene, selected. A .blend takes the place of the open file."""
        if not self.file:
            _add_soldier(self.height)
        elif self.file.suffix == ".blend":
            _OPS.wm.open_mainfile(filepath=str(self.file))
        elif self.file.suffix == ".fbx":
            _OPS.import_scene.fbx(filepath=str(self.file))
        else:
            _OPS.import_scene.gltf(filepath=str(self.file))

    def open_as_unit(self) -> Any:
        """Start a new file that holds only this rig, tagged as a unit. Return its top object."""
        if bpy.app.background:
            _OPS.wm.read_homefile(use_empty=True)
        else:  # a new file would take the window out of the script's context
            bpy.data.batch_remove(bpy.data.objects[:])
        self.load()
        _OPS.rts.tag(role="UNIT")
        return next(obj for obj in _CONTEXT.scene.objects if obj.rts.role == "UNIT")


def knight(data: Path | None) -> RigSource:
    """The rig of which crowds are made: one armature with one skin."""
    return RigSource(data / "data" / KNIGHT_FILE if data else None)


def all_rigs(data: Path | None) -> list[RigSource]:
    if data:
        return [RigSource(data / "data" / file) for file in RIG_FILES]
    return [RigSource(height=height) for height in GENERATED_HEIGHTS]


def copy_on_grid(original: Any, scene: bpy.types.Scene, cells: range) -> list[Any]:
    """Copy a rig with one skin into the numbered cells of a grid that is 10 wide, with 5 between rigs."""
    rigs, (skin,) = [], original.children
    for cell in cells:
        rig, its_skin = original.copy(), skin.copy()
        its_skin.parent = its_skin.modifiers[0].object = rig
        rig.location.xy = cell % 10 * 5, cell // 10 * 5
        for obj in (rig, its_skin):
            scene.collection.objects.link(obj)
        rigs.append(rig)
    return rigs


def open_squad(source: RigSource, count: int) -> list[Any]:
    """Start a new file with so many units of one rig."""
    first = source.open_as_unit()
    return [first, *copy_on_grid(first, _CONTEXT.scene, range(1, count))]


def add_prop(data: Path | None, name: str) -> bpy.types.Object:
    """Import a prop, or without data generate one of PROPS. It stands at the origin."""
    if data:
        _OPS.import_scene.gltf(filepath=str(data / "data" / "props" / f"{name}.gltf"))
        return next(obj for obj in _CONTEXT.selected_objects if not obj.parent)
    sides, lower, upper, height = PROPS[name]
    _OPS.mesh.primitive_cone_add(vertices=sides, radius1=lower, radius2=upper, depth=height)
    prop = _CONTEXT.object
    prop.name = name
    prop.data.transform(Matrix.Translation((0, 0, height / 2)))
    return prop


def _add_soldier(height: float) -> None:
    """Add the drill demo, keep one soldier's armature, mesh and actions, and remove the rest again."""
    home = _CONTEXT.scene
    _OPS.rts.add_demo(demo="DRILL")
    original = next(obj for obj in _CONTEXT.scene.objects if obj.type == "ARMATURE" and "Soldier" in obj.name)
    for wire in original.rts.unit_type.wiring:
        if wire.action:
            wire.action.use_fake_user = True
    rig: Any = bpy.data.objects.new("Soldier", original.data)
    skin = next(child for child in original.children if child.type == "MESH").copy()
    skin.parent = skin.modifiers[0].object = rig
    rig.scale = (height / SOLDIER_HEIGHT,) * 3
    for obj in (rig, skin):
        home.collection.objects.link(obj)
    _OPS.rts.remove_demo()
    _CONTEXT.view_layer.update()
    for obj in _CONTEXT.view_layer.objects:
        obj.select_set(obj in (rig, skin))
    _CONTEXT.view_layer.objects.active = rig
