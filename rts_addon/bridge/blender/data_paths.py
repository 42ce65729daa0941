"""Reads and writes a property by its data path, as the numbers that its F-curves would hold."""

from typing import Any

import bpy


def read_numbers(block: Any, path: str) -> list[Any]:
    """Return a number for each index of the property, or none if it is missing or cannot be keyed."""
    try:
        value = block.path_resolve(path)
    except ValueError:
        return []
    if isinstance(value, str):
        holder, name, is_custom = _split(block, path)
        value = holder[name] if is_custom else _enum_numbers(holder, name).get(value)
    if isinstance(value, int | float):
        return [value]
    values = list(value) if hasattr(value, "__len__") else []
    return values if all(isinstance(item, int | float) for item in values) else []


def write_numbers(block: Any, path: str, numbers: list[float]) -> bool:
    """Set a property, and return whether it changed. Some, such as visibility, are expensive to write.

    Blender does not notice the change of a custom property until the block is tagged.
    """
    current = read_numbers(block, path)
    values: list[Any] = numbers
    if not isinstance(current[0], float):
        values = [type(current[0])(round(item)) for item in numbers]
    if values == current:
        return False
    holder, name, is_custom = _split(block, path)
    old = holder[name] if is_custom else getattr(holder, name)
    if is_custom:
        holder[name] = values if hasattr(old, "__len__") else values[0]
    elif isinstance(old, str):
        items = _enum_numbers(holder, name)
        setattr(holder, name, min(items, key=lambda item: abs(items[item] - values[0])))
    else:
        setattr(holder, name, values if hasattr(old, "__len__") else values[0])
    return True


def _split(block: Any, path: str) -> tuple[Any, str, bool]:
    """Return the struct that holds the property, its name, and whether it is a custom property."""
    is_custom = path.endswith('"]')
    head, _, name = path[:-2].rpartition('["') if is_custom else path.rpartition(".")
    return block.path_resolve(head) if head else block, bpy.utils.unescape_identifier(name), is_custom


def _enum_numbers(holder: Any, name: str) -> dict[str, int]:
    items = getattr(holder.bl_rna.properties.get(name), "enum_items", ())
    return {item.identifier: item.value for item in items}
