"""Exports a scene as a Godot 4 project, with a report of what Godot does differently."""

from pathlib import Path

import numpy as np

from ....core.scenario.entities import PER_UNIT_STATS
from ....core.world import World
from ...blender.hierarchy import rig_signature
from ...scatter.entities import tag_holder
from ...scene.army_spawner import require_few_enough
from ...scene.scenario_builder import ScenarioBuilder
from ...scene.scene_scan import SceneScan
from ...storage.tag_words import tag_words
from ..navigation_mesh import body_size, navigation_polygons
from .level_scene import SCENERY, PlacedUnit, level_text
from .names import SafeNames
from .project_folder import ProjectFolder
from .scenery import MOST_DECORATIONS, SceneryModel
from .text_format import literal
from .unit_scene import SCRIPT, ExportedType, script_text, unit_files

REPORT = "export_report.md"
MOST_MEMBERS = 200  # of one army. Each is a scene with a skeleton and a tree of its own

_SETTINGS = """config_version=5

[application]

config/name={name}
run/main_scene="res://level.tscn"

[layer_names]

3d_physics/layer_1="Click Block"
3d_physics/layer_2="Click Pass"
3d_physics/layer_3="Units"

[navigation]

3d/merge_rasterizer_cell_scale=0.01

[rendering]

renderer/rendering_method="gl_compatibility"
renderer/rendering_method.mobile="gl_compatibility"
"""
_ALWAYS = [
    "Orders, takes, jobs, skills, abilities, effects, research, projectiles, formations and avoidance are "
    f"not played. `{SCRIPT}` only walks and attacks, and sets the conditions that follow from that.",
    "A fade that is interrupted goes on from its newer clip alone.",
    "A stroke that is asked for again while it shows plays on, and does not start over.",
    "The navigation mesh is the level's at the start, without ground speeds. Keyed scenery stands still.",
    "The lights and the world are replaced by a sun. Team colours are not painted.",
]


def export_project(scan: SceneScan, root: Path) -> list[str]:
    """Write or update the project. Returns the files that were kept because they are the user's."""
    body, folder = body_size(scan), ProjectFolder(root)
    require_few_enough(scan)
    notes = {"Everywhere": _ALWAYS, "The level": list[str]()}
    units, unit_types = _placed_units(scan, notes["The level"])
    mesh, scenery = navigation_polygons(scan, *body), SceneryModel(scan)
    notes["The level"] += _level_losses(scan, scenery, body)
    files = {
        "project.godot": _SETTINGS.format(name=literal(scan.scene.name)).encode(),
        SCRIPT: script_text(),
        SCENERY: scenery.glb,
        "level.tscn": level_text(scan.scene, scenery, mesh, body, units, not scan.has_landscape),
    }
    for unit_type in unit_types:
        written, notes[f"Unit type {unit_type.name}"] = unit_files(unit_type)
        files |= written
    kept = [path for path, content in files.items() if folder.is_users(path, content)]
    notes["Kept, since you have edited or made them. Delete one to have it written anew"] = kept
    notes["No longer exported. Delete them if nothing uses them"] = folder.left_over(files | {REPORT: b""})
    sections = (
        f"\n## {title}\n\n" + "".join(f"- {line}\n" for line in lines)
        for title, lines in notes.items()
        if lines
    )
    report = f"# What is different in Godot\n{''.join(sections)}".encode()
    kept = kept + [REPORT] * folder.is_users(REPORT, report)
    folder.write(files | {REPORT: report})
    return kept


def _placed_units(scan: SceneScan, notes: list[str]) -> tuple[list[PlacedUnit], list[ExportedType]]:
    """Return the units as a play starts them, and all types. The first of each type gives that its model."""
    builder = ScenarioBuilder(scan)
    scenario, members = builder.scenario, builder.member_table
    positions = World(scenario).render_state().position
    types: dict[str, ExportedType] = {}
    stems, placed = SafeNames(), []
    for index, scene_unit in enumerate(scan.scene_units):
        rows, name = np.flatnonzero(members.scene_unit == index).tolist(), scene_unit.obj.name
        if not rows:
            continue
        if (key := scenario.units[rows[0]].type or "") not in types:
            table = builder.clip_tables[builder.id_of(scene_unit.obj)]
            types[key] = ExportedType(key, stems.new(key), scenario.unit_types[key], scene_unit, table)
        model, words = types[key].scene_unit, tag_words(tag_holder(scene_unit.obj))
        if rig_signature(model.parts) != rig_signature(scene_unit.parts):
            notes.append(f"{name} has the model of {model.obj.name}, the first unit of its type.")
        if len(rows) > MOST_MEMBERS:
            notes.append(f"Only {MOST_MEMBERS} of the {len(rows):,} members of {name} are placed.")
        for row in rows[:MOST_MEMBERS]:
            unit, size = scenario.units[row], float(members.height[row] / model.size.height)
            own = words | {stat: getattr(unit, stat) for stat in PER_UNIT_STATS} | {"team": unit.team}
            placed.append(PlacedUnit(unit.id, types[key], positions[row], unit.heading, size, own))
    for model in scan.unit_models:
        if (key := builder.type_name_of(model)) not in types:
            table = builder.clip_tables[builder.id_of(model.obj)]
            types[key] = ExportedType(key, stems.new(key), scenario.unit_types[key], model, table)
    return placed, list(types.values())


def _level_losses(scan: SceneScan, scenery: SceneryModel, body: tuple[float, float]) -> list[str]:
    found = []
    if len(set(zip(*scan.unit_sizes(), strict=True))) > 1:
        found.append(
            f"All units walk on the mesh for the usual radius, {body[0]:g}, and height, {body[1]:g}."
        )
    if scan.scene.rts.triggers or scan.out_of_play or scan.with_role("BUILDING"):
        found.append(
            "Buildings, spawn points and areas are nodes with groups and metadata, and do nothing. "
            "Building types, alliances and triggers are left out."
        )
    if scenery.left_out:
        found.append(
            f"{scenery.left_out:,} untagged instances past the first {MOST_DECORATIONS:,} are left out."
        )
    if names := ", ".join(sorted(scenery.plain_materials)):
        found.append(f"These materials have their viewport colour in place of their nodes: {names}.")
    return found
