"""Finds a state's prop on each of the units that share a unit type."""

from bpy.types import Object

from ..blender.hierarchy import Part, base_name


def part_like(prop: Object, parts: list[Part]) -> int | None:
    """Return the index of the prop among the parts. On a duplicate of its unit, that of its duplicate."""

    def likeness(index: int) -> tuple[bool, ...]:
        obj = parts[index].obj
        named = base_name(obj.name) == base_name(prop.name)
        held = obj.parent_bone == prop.parent_bone and _vertex_count(obj) == _vertex_count(prop)
        placed = (obj.location - prop.location).length < 1e-4
        return obj == prop, named and held, held and placed and bool(_vertex_count(obj)), named, placed

    best = max(range(1, len(parts)), key=likeness, default=None)
    return best if best is not None and any(likeness(best)[:-1]) else None


def _vertex_count(obj: Object) -> int:
    return len(obj.data.vertices) if obj.type == "MESH" else 0
