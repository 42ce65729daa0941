"""Writes Godot's text format for scenes (.tscn) and resources (.tres)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....core.base.arrays import Floats

# Blender's (x, y, z) is Godot's (x, z, -y).
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])

Properties = Mapping[str, Any]


class Verbatim(str):
    """Text that is in Godot's syntax already."""


def literal(value: Any) -> str:
    """Return a Python value in Godot's syntax."""
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value) if isinstance(value, int) else repr(float(f"{value:.8g}"))


def numbers(kind: str, values: ArrayLike) -> Verbatim:
    """Return a vector, a colour or a packed array, such as `Vector3(0, 1, 0)`."""
    flat = (np.round(np.ravel(values).astype(float), 7) + 0.0).tolist()
    return Verbatim(f"{kind}({', '.join(f'{value:.8g}' for value in flat)})")


def transform(matrix: Floats) -> Verbatim:
    return numbers("Transform3D", [*matrix[:3, :3].ravel(), *matrix[:3, 3]])


def node_path(path: str) -> Verbatim:
    return Verbatim(f"NodePath({literal(path)})")


def string_name(name: str) -> Verbatim:
    return Verbatim(f"&{literal(name)}")


def metadata(values: Properties) -> dict[str, Any]:
    return {f"metadata/{key}": value for key, value in values.items() if value is not None}


class GodotFile:
    """A scene or a resource under construction. A sub-resource has to be added before what uses it."""

    def __init__(self) -> None:
        self._external: dict[tuple[str, str], int] = {}
        self._resources: list[str] = []
        self._nodes: list[str] = []

    def external(self, kind: str, path: str) -> Verbatim:
        number = self._external.setdefault((kind, path), len(self._external) + 1)
        return Verbatim(f'ExtResource("{number}")')

    def resource(self, kind: str, properties: Properties) -> Verbatim:
        name = f"{kind}_{len(self._resources) + 1}"
        self._resources.append(_section("sub_resource", {"type": kind, "id": name}, properties))
        return Verbatim(f'SubResource("{name}")')

    def node(self, name: str, properties: Properties, **heading: Any) -> None:
        """Add a node. With neither `type` nor `instance`, it changes one that an instanced scene has."""
        self._nodes.append(_section("node", {"name": name, **heading}, properties))

    def as_scene(self, editable: str = "") -> bytes:
        last = [_section("editable", {"path": editable}, {})] if editable else []
        return self._text(_section("gd_scene", {"format": 3}, {}), [*self._nodes, *last])

    def as_resource(self, kind: str, properties: Properties) -> bytes:
        heading = _section("gd_resource", {"type": kind, "format": 3}, {})
        return self._text(heading, [_section("resource", {}, properties)])

    def _text(self, heading: str, last: list[str]) -> bytes:
        external = (
            _section("ext_resource", {"type": kind, "path": f"res://{path}", "id": str(number)}, {})
            for (kind, path), number in self._external.items()
        )
        return "\n".join([heading, *external, *self._resources, *last]).encode()


def _section(tag: str, heading: Properties, properties: Properties) -> str:
    words = [tag, *(f"{key}={literal(value)}" for key, value in heading.items())]
    lines = (f"{_key(key)} = {literal(value)}\n" for key, value in properties.items())
    return f"[{' '.join(words)}]\n{''.join(lines)}"


def _key(key: str) -> str:
    return key if key.isascii() and key.replace("/", "_").isidentifier() else literal(key)
