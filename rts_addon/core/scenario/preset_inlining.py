"""Writes the presets that a scenario names into its JSON value, so that it holds all that decides a play."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.known_names import find_known
from ..base.problem import Problem
from ..base.schema import encode
from ..base.spelling import NameIndex, reference_key
from .presets import preset_files, read_preset, shipped
from .rule_registry import TABLES


def with_presets(data: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """Return a copy with the presets inlined. Malformed values are left for the decoder to report."""
    own = folder if folder and folder.is_dir() else None
    data = _with_factory_types(data, own, "")
    if isinstance(data.get("research"), str):
        data["research"] = _preset("research", data["research"], own, "research")
    if isinstance(data.get("orders"), list):
        data["orders"] = [
            order | {"edit": _with_factory_types(order["edit"], own, f"orders[{index}].edit.")}
            if isinstance(order, dict) and isinstance(order.get("edit"), dict)
            else order
            for index, order in enumerate(data["orders"])
        ]
    if own and all(isinstance(data.get(kind, {}), dict) for kind in TABLES):
        _add_own_presets(data, own)
    return data


def _preset(kind: str, name: str, folder: Path | None, key: str) -> Any:
    own = preset_files(folder, kind) if folder else {}
    known = own if NameIndex(own).matches(name) else own | shipped(kind)
    name = find_known(key, name, known, "preset")
    return encode(read_preset(own[name], kind) if name in own else shipped(kind)[name])


def _with_factory_types(data: dict[str, Any], folder: Path | None, prefix: str) -> dict[str, Any]:
    """Return a copy in which each Job Factory's `type` is replaced by the keys of that preset."""
    if not isinstance(data.get("factories"), list):
        return dict(data)
    factories = list(data["factories"])
    known: dict[str, Any] = {}
    for index, factory in enumerate(factories):
        if isinstance(factory, dict) and isinstance(name := factory.get("type"), str):
            if name not in known:
                known[name] = _preset("factories", name, folder, f"{prefix}factories[{index}].type")
            factories[index] = known[name] | {key: value for key, value in factory.items() if key != "type"}
    return data | {"factories": factories}


def _add_own_presets(data: dict[str, Any], folder: Path) -> None:
    """Add the folder's presets that the scenario names, directly or through another preset.

    Only those have to be readable, so a broken one harms only the scenarios that use it.
    """
    tables = {kind: dict(data.get(kind, {})) for kind in TABLES}
    unread = {(kind, name): path for kind in TABLES for name, path in preset_files(folder, kind).items()}
    words = set(_strings(data))
    keys = set(map(reference_key, words))

    def is_wanted(kind: str, name: str) -> bool:
        if name in words:
            return name not in tables[kind]
        return reference_key(name) in keys and not NameIndex(data.get(kind, {})).matches(name)

    while named := [entry for entry in unread if is_wanted(*entry)]:
        for kind, name in named:
            tables[kind][name] = encode(read_preset(unread.pop((kind, name)), kind))
            words.update(found := set(_strings(tables[kind][name])))
            keys.update(map(reference_key, found))
    for (kind, name), path in unread.items():
        # The planner may chain a job type that nothing names.
        if kind == "job_types" and not NameIndex(tables[kind]).matches(name):
            with suppress(Problem):
                tables[kind].setdefault(name, encode(read_preset(path, kind)))
    data.update(tables)


def _strings(value: Any) -> Iterator[str]:
    """Yield every string value in some JSON, at any depth."""
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            yield value
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
