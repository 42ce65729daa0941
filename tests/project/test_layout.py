"""The source tree: imports point one way, folders stay small, and everything says what it is."""

import ast
import sys
from collections import defaultdict

import pytest

from build import PACKAGE, ROOT

BLENDER = {
    "bpy",
    "bpy_extras",
    "bmesh",
    "mathutils",
    "idprop",
    "gpu",
    "gpu_extras",
    "blf",
    "bl_ui",
    "bl_operators",
}
VOICE = {"av", "ctranslate2", "faster_whisper", "huggingface_hub", "safetensors", "sounddevice", "tokenizers"}
LAYERS = {
    "core": ({"core"}, {"numpy"}),
    "cli": ({"cli", "core"}, {"numpy", *VOICE}),
    "bridge": ({"bridge", "core"}, {"numpy", *BLENDER}),
    "ui": ({"ui", "bridge", "core"}, {"numpy", *BLENDER}),
}
BANNED = {"threading", "pickle", "multiprocessing"}
# Blender calls render handlers from a thread of its own. The gate waits for that, and starts none.
MAY_LOCK = PACKAGE / "bridge/stage/render_gate.py"

# A folder imports only from those before it. "." stands for the parent's own files.
ORDER = {
    "core": "base navigation movement scenario editing state animation systems . legs language view",
    "core/navigation": "geometry ground navmesh pathfinding layers .",
    "core/movement": "common paths formations steering locomotion .",
    "core/scenario": "rules animation .",
    "core/systems": "spawning approach combat research jobs abilities buildings orders triggers .",
    "bridge": "protocols blender stage keyed rig posing legs bodies storage graph retarget takes scatter "
    "geometry scene armies checks authoring props playback picking baking demo importing exporting "
    "migrations .",
    "bridge/authoring": ". set_up",
    "bridge/baking": "sampling writers .",
    "bridge/exporting": ". godot",
    "bridge/demo": "art .",
    "ui": "common drawing play properties hands_free voice overlay controls tags rules clips animation "
    "node_editor takes bake export demo .",
    "ui/properties": "common .",
    "ui/overlay": "labels .",
    "ui/play": ". mouse",
    "cli": "listen .",
}
MOST_FILES = 16
SOURCES = {path: ast.parse(path.read_text("utf-8")) for path in sorted(PACKAGE.rglob("*.py"))}


def relative_imports(path):
    """The path of each module or package that a file imports from inside the add-on."""
    for node in ast.walk(SOURCES[path]):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                inside = module / alias.name
                yield inside if inside.is_dir() or inside.with_suffix(".py").exists() else module


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_are_relative_and_point_one_way(layer):
    inside, outside = LAYERS[layer]
    outside = (outside | sys.stdlib_module_names) - BANNED
    for path in (PACKAGE / layer).rglob("*.py"):
        assert {target.relative_to(PACKAGE).parts[0] for target in relative_imports(path)} <= inside, path
        allowed = outside | {"threading"} if path == MAY_LOCK else outside
        for node in ast.walk(SOURCES[path]):
            if isinstance(node, ast.Import):
                assert {alias.name.split(".")[0] for alias in node.names} <= allowed, path
            elif isinstance(node, ast.ImportFrom) and not node.level:
                assert node.module.split(".")[0] in allowed, path
            elif isinstance(node, ast.Name):
                assert node.id not in ("eval", "exec"), path


def test_every_folder_that_has_folders_gives_their_order():
    found = defaultdict(set)
    for path in SOURCES:
        if len(parts := path.relative_to(PACKAGE).parts) > 2:
            found["/".join(parts[:-2])].add(parts[-2])
    assert found == {parent: set(order.split()) - {"."} for parent, order in ORDER.items()}


@pytest.mark.parametrize("parent", ORDER)
def test_a_folder_imports_only_from_those_before_it(parent):
    root, order = PACKAGE / parent, ORDER[parent].split()

    def rank(path):
        first = path.relative_to(root).parts[:1]
        return order.index(first[0] if first and (root / first[0]).is_dir() else ".")

    wrong = [
        f"{path.relative_to(root)} imports {target.relative_to(root)}"
        for path in root.rglob("*.py")
        for target in relative_imports(path)
        if target.is_relative_to(root) and rank(target) > rank(path)
    ]
    assert not wrong


def test_folders_are_small():
    counts = defaultdict(int)
    for path in (*SOURCES, *(ROOT / "tests").rglob("*.py")):
        counts[path.parent] += path.name != "__init__.py"
    assert not {folder: count for folder, count in counts.items() if count > MOST_FILES}


def test_no_class_name_has_two_meanings():
    paths = defaultdict(list)
    for path, tree in SOURCES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                paths[node.name.lstrip("_")].append(path)
    assert not {name: found for name, found in paths.items() if len(found) > 1}


def test_modules_and_public_classes_have_docstrings():
    """Operators and panels are left out, since their labels and tooltips say what they are."""
    missing = [
        f"{path.relative_to(PACKAGE)} {getattr(node, 'name', '')}"
        for path, tree in SOURCES.items()
        for node in (tree, *(each for each in tree.body if isinstance(each, ast.ClassDef)))
        if not ast.get_docstring(node) and not getattr(node, "name", "").startswith(("_", "RTS_"))
    ]
    assert not missing
