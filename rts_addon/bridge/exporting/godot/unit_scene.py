"""Writes the files of one unit type: its model, its clips, its stats, and the scene that joins them."""

from dataclasses import dataclass
from pathlib import Path

from ....core.base.schema import encode
from ....core.scenario.animation.conditions import CONDITIONS
from ....core.scenario.entities import UnitType
from ....core.scenario.rules.stats import UNIT_STATS
from ...rig.actions import SHAPES, shape_keys_of
from ...rig.channels import TRANSFORM
from ...rig.clip_table import ClipTable
from ...rig.scratch_rig import open_scratch_rig
from ...scene.scene_unit import SceneUnit
from .animation_tree import TreeBuilder
from .clips import ClipLibrary
from .model import UnitModel
from .text_format import GodotFile, literal, metadata, node_path, numbers, string_name

SCRIPT = "unit.gd"
BLOCK_LAYER, PASS_LAYER, UNIT_LAYER = 1, 2, 4  # bits of a collision layer
_IN_THE_TREE = "clips", "states", "transitions", "blend_gaits"
_ON_PHYSICS_FRAMES = 0


@dataclass(frozen=True, eq=False)
class ExportedType:
    """A unit type, with the unit whose model stands for it."""

    name: str
    stem: str  # of its files
    kind: UnitType
    scene_unit: SceneUnit
    clip_table: ClipTable

    @property
    def scene_path(self) -> str:
        return f"units/{self.stem}.tscn"


def script_text() -> bytes:
    """Return the unit's script, with a variable for each condition."""
    lines = [f"var {name} := false  ## {words}." for name, words in CONDITIONS.items() if name != "asked"]
    text = Path(__file__).with_name(SCRIPT).read_text("utf-8").replace("#VARIABLES", "\n".join(lines))
    return text.replace("CONDITIONS := []", f"CONDITIONS := {literal(list(CONDITIONS))}").encode()


def unit_files(unit: ExportedType) -> tuple[dict[str, bytes], list[str]]:
    """Return the files by their paths in the project, and what of this type Godot cannot express."""
    scene_unit, kind, file = unit.scene_unit, unit.kind, GodotFile()
    model_path, clips_path, stats_path = (
        f"units/{unit.stem}{ending}" for ending in (".glb", ".clips.tres", ".stats.tres")
    )
    with open_scratch_rig(scene_unit.parts, scene_unit.size.frame(scene_unit.unit_type)) as rig:
        model = UnitModel(rig, scene_unit, unit.clip_table.channels)
        library = ClipLibrary(kind, unit.clip_table, model)
        files = {model_path: model.glb, clips_path: library.text(), stats_path: _stats(unit)}
        tree = TreeBuilder(file, kind, library, scene_unit.size.height)
    root = {
        "collision_layer": BLOCK_LAYER | UNIT_LAYER,
        "script": file.external("Script", SCRIPT),
        "stats": file.external("Resource", stats_path),
    }
    file.node(unit.stem, root | metadata({"unit_type": unit.name}), type="CharacterBody3D", groups=["units"])
    file.node("Model", {}, parent=".", instance=file.external("PackedScene", model_path))
    height = kind.height or scene_unit.size.height
    if kind.length and kind.length > 2 * kind.radius:
        shape = file.resource(
            "BoxShape3D", {"size": numbers("Vector3", (2 * kind.radius, height, kind.length))}
        )
    else:
        shape = file.resource("CylinderShape3D", {"radius": float(kind.radius), "height": float(height)})
    body = {"position": numbers("Vector3", (0, height / 2, 0)), "shape": shape}
    file.node("Body", body, type="CollisionShape3D", parent=".")
    libraries = {string_name(""): file.external("AnimationLibrary", clips_path)}
    file.node("AnimationPlayer", {"libraries": libraries}, type="AnimationPlayer", parent=".")
    settings = {
        "active": True,
        "deterministic": False,  # so that an Urgent machine at rest weighs nothing
        "callback_mode_process": _ON_PHYSICS_FRAMES,
        "tree_root": tree.root,
        "advance_expression_base_node": node_path(".."),
        "anim_player": node_path("../AnimationPlayer"),
    }
    file.node(
        "AnimationTree", settings | metadata({"playback": tree.playback}), type="AnimationTree", parent="."
    )
    return files | {unit.scene_path: file.as_scene()}, _losses(unit, model)


def _stats(unit: ExportedType) -> bytes:
    """The scenario's keys as metadata, which the Inspector edits without a script."""
    values = {key: encode(value) for key, value in vars(unit.kind).items() if key not in _IN_THE_TREE}
    values |= {key: float(value) for key in UNIT_STATS if isinstance(value := values[key], int | float)}
    return GodotFile().as_resource("Resource", {"resource_name": unit.name} | metadata(values))


def _losses(unit: ExportedType, model: UnitModel) -> list[str]:
    kind, states = unit.kind, unit.kind.all_states()
    paths = {path for _, path, _ in unit.clip_table.channels.column if not path.startswith(SHAPES)}
    ways = [(each.source, each.target) for each in kind.all_transitions(states)]
    found = {
        "The tree plays only the first variant, and the others are in the library, of": [
            name for name, clip in kind.clips.items() if clip.variants
        ],
        "These additive states cover the pose instead": [
            name for name, state in states.items() if state.additive and name in kind.clips
        ],
        "Several transitions from one state share the strongest one's fade, into": [
            way[1] or "the exit" for way in ways if ways.count(way) > 1
        ],
        "These animated properties count only as far as they move bones, objects or shape keys": [
            path for path in paths if path.rpartition(".")[2] not in TRANSFORM
        ],
        "These meshes lose their shape keys to their modifiers": [
            unit.scene_unit.parts[part].obj.name
            for part in model.meshes.keys() - {part for part, _ in model.shapes.values()}
            if (keys := shape_keys_of(unit.scene_unit.parts[part].obj)) and len(keys.key_blocks) > 1
        ],
        "These lights and cameras are left out": [
            part.obj.name for part in unit.scene_unit.parts if part.obj.type in ("LIGHT", "CAMERA")
        ],
        "These materials have their viewport colour in place of their nodes": model.plain_materials,
    }
    return [f"{words}: {', '.join(sorted(set(names)))}." for words, names in found.items() if names]
