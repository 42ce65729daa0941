"""Lists the settings of a Blender struct and of the structs nested in it, by a depth-first walk of its RNA.

Only what a user can set and a file stores is listed. Interface state, such as the selection or an open
panel, and values that Blender derives from others are left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import ID

_IGNORED = {
    *("rna_type", "bl_rna", "original", "tag", "is_runtime_data", "use_extra_user", "use_fake_user"),
    *("preview", "asset_data", "library_weak_reference", "override_library", "animation_data"),
    *("show_expanded", "is_active", "is_override_data", "panels", "panel_states", "node_warnings"),
    *("matrix_world", "matrix_local", "matrix_basis", "dimensions", "texspace_location", "texspace_size"),
    *("motion_path", "animation_visualization", "point_cache", "particles", "child_particles", "bakes"),
    *("hide_select", "depsgraph", "pixels", "paint_active_slot", "texture_paint_slots"),
    *("texture_paint_images", "use_nodes"),
    *("linear_colorspace_settings", "wireframe_color_type", "ffmpeg_preset"),  # reading these prints warnings
}
_IGNORED_PREFIXES = ("active", "select", "bl_", "open_")
_IGNORED_BY_TYPE = {
    "Object": {"pose", "material_slots", "vertex_groups", "hide_viewport", "hide_render"},
    "NodesModifier": {"properties"},
    "Collection": {"objects", "all_objects", "children", "collection_objects", "collection_children"},
    "Bone": {"parent", "children", "collections", "hide"},
    "Armature": {"edit_bones", "collections", "collections_all"},
    "ShapeKey": {"data", "points"},
    "Key": {"user", "reference_key"},
    "NodeTree": {"links", "interface", "view_center"},
    "RTSUnitType": {"nodes"},  # they only show its lists
    "Node": {"inputs", "outputs", "internal_links", "location", "location_absolute", "width", "height"},
    "ViewLayer": {"objects", "layer_collection", "name"},
    "RenderSettings": {"bake", "stereo_views"},
}


@dataclass
class RnaLayout:
    """The names of one RNA type's properties, by kind."""

    values: list[str] = field(default_factory=list)  # numbers, text, enums and arrays
    pointers: list[str] = field(default_factory=list)  # to data-blocks
    structs: list[str] = field(default_factory=list)
    collections: list[str] = field(default_factory=list)


_layouts: dict[str, RnaLayout] = {}


def layout_of(struct: Any) -> RnaLayout:
    kind = struct.bl_rna
    if kind.identifier not in _layouts:
        ignored = _IGNORED.union(*(_IGNORED_BY_TYPE.get(each.identifier, ()) for each in _lineage(kind)))
        # Add-ons come and go, so of their properties only those of Cycles count.
        has_own_properties = isinstance(struct, bpy.types.PropertyGroup)
        layout = _layouts[kind.identifier] = RnaLayout()
        for prop in kind.properties:
            name = prop.identifier
            if name in ignored or name.startswith(_IGNORED_PREFIXES):
                continue
            if prop.is_runtime and not has_own_properties and name != "cycles":
                continue
            if prop.type == "COLLECTION":
                layout.collections.append(name)
            elif prop.is_readonly:
                layout.structs += [name] if prop.type == "POINTER" else []
            elif prop.type != "POINTER":
                layout.values.append(name)
            elif any(each.identifier == "ID" for each in _lineage(prop.fixed_type)):
                layout.pointers.append(name)
    return _layouts[kind.identifier]


def walk(struct: Any, path: str = "", seen: set[tuple[int, str]] | None = None) -> Iterator[tuple[str, Any]]:
    """The struct and those nested in it, each with a path. It does not enter other data-blocks."""
    seen = set() if seen is None else seen
    if (key := (struct.as_pointer(), struct.bl_rna.identifier)) in seen:
        return
    seen.add(key)
    yield path, struct
    layout = layout_of(struct)
    for name in layout.structs:
        if (nested := getattr(struct, name)) is not None and not isinstance(nested, ID):
            yield from walk(nested, f"{path}.{name}", seen)
    for name in layout.collections:
        for index, nested in enumerate(getattr(struct, name)):
            if nested is not None and not isinstance(nested, ID):
                yield from walk(nested, f"{path}.{name}[{index}]", seen)


def plain(value: Any) -> Any:
    """A property's value as Python data that compares by content and has a stable `repr`."""
    if value is None or isinstance(value, bool | int | float | str | bytes | ID):
        return value
    return tuple(sorted(value) if isinstance(value, set) else map(plain, value))


def _lineage(kind: Any) -> Iterator[Any]:
    while kind:
        yield kind
        kind = kind.base
