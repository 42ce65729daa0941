"""Generates the JSON Schema of a scenario from the dataclasses that read one.

It holds the keys, types, ranges and defaults. It cannot tell whether an id exists; `rts check` does.
"""

import dataclasses
import json
import types
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..base.schema import Implied, Length, Packed, encode, json_fields, note_of, split_annotation
from .scenario import FORMAT, Scenario

Schema = dict[str, Any]

_PRESET = {"type": "string", "description": "The name of a preset"}


def scenario_schema() -> Schema:
    records: dict[str, Schema] = {}
    _describe(Scenario, records)
    root, factory = records.pop("Scenario"), records["Factory"]
    root["properties"]["$schema"] = {"type": "string"}
    root["properties"]["research"] = {"anyOf": [root["properties"]["research"], _PRESET]}
    factory["properties"]["type"] = _PRESET
    factory["required"].remove("job")
    factory["anyOf"] = [{"required": ["job"]}, {"required": ["type"]}]
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"RTS Preview scenario, format {FORMAT}",
    }
    return head | root | {"$defs": dict(sorted(records.items()))}


def as_text(value: Any, depth: int = 0, one_line_each: bool = False) -> str:
    """Format a schema as JSON, with one line for each property of a record."""
    if not isinstance(value, dict):
        return json.dumps(value)
    lines = [
        f"{'  ' * (depth + 1)}{json.dumps(key)}: "
        + (json.dumps(item) if one_line_each else as_text(item, depth + 1, key == "properties"))
        for key, item in value.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{'  ' * depth}}}"


def _describe(kind: Any, records: dict[str, Schema]) -> Schema:
    """Return the schema of a type, and add the dataclasses that it refers to to `records`."""
    if packed := note_of(kind, Packed):
        number: Schema = {"type": "integer" if "i" in packed.dtype else "number"}
        row = {"type": "array", "items": number, "minItems": packed.columns, "maxItems": packed.columns}
        return {"type": ["array", "string"], "items": number if packed.columns == 1 else row}
    if implied := note_of(kind, Implied):
        return {"anyOf": [_lenient(each, implied, records) for each in get_args(split_annotation(kind)[0])]}
    limits = note_of(kind, Length)
    kind, allowed = split_annotation(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (int, float):
        return {
            "type": "integer" if kind is int else "number",
            "minimum": allowed.low,
            "maximum": allowed.high,
        }
    if kind in (str, bool, type(None)):
        return {"type": {str: "string", bool: "boolean"}.get(kind, "null")}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_describe(each, records) for each in arguments]}
    if origin is tuple:
        limits = limits if arguments[-1] is Ellipsis else Length(len(arguments), len(arguments))
        length = {"minItems": limits.least, "maxItems": limits.most} if limits else {}
        return {"type": "array", "items": _describe(arguments[0], records), **length}
    if origin is dict:
        return {"type": "object", "additionalProperties": _describe(arguments[1], records)}
    if kind is np.ndarray:
        return _describe(tuple[tuple[float | None, ...], ...], records)
    if kind.__name__ not in records:
        records[kind.__name__] = _record(kind, records)
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _lenient(kind: Any, implied: Implied, records: dict[str, Schema]) -> Schema:
    """Return the schema of a record that may leave out some keys, by reference to its usual one."""
    home = _describe(kind, records)["$ref"]
    record = records[kind.__name__]
    return record | {
        "properties": {name: {"$ref": f"{home}/properties/{name}"} for name in record["properties"]},
        "required": [name for name in record["required"] if name not in implied.names],
    }


def _record(kind: Any, records: dict[str, Schema]) -> Schema:
    hints = get_type_hints(kind, include_extras=True)
    properties, required = {}, []
    for field in json_fields(kind):
        properties[field.name] = _describe(hints[field.name], records)
        has_no_default = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
        if has_no_default or field.name == getattr(kind, "KEY", None):
            required.append(field.name)
        elif field.default not in (None, dataclasses.MISSING):
            properties[field.name]["default"] = encode(field.default)
    written = not kind.__doc__.startswith(f"{kind.__name__}(")  # else it is the one that dataclass makes up
    about = {"description": " ".join(kind.__doc__.split())} if written else {}
    return about | {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }
