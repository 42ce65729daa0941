"""Applies and saves presets, together with the rules that they name."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpy.types import Object, ViewLayer

from ...core.base.known_names import label_of, suggest
from ...core.base.problem import Problem
from ...core.base.spelling import NameIndex, tidy
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import FactoryType, UnitType
from ...core.scenario.presets import read_preset
from ...core.scenario.rules.job_tasks import planning_domain
from ...core.scenario.rules.job_types import JobType
from ...core.scenario.rules.stats import UNIT_STATS
from ..blender.hierarchy import settings_holder
from ..scene.building_reader import shape_keys
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit, scenario_stats
from ..storage import from_properties, to_properties
from ..storage.preset_files import file_stem, files, holds, is_file_name, own_file, unlabelled, write
from ..storage.rule_names import NOUNS, key_of, unit_types_in
from ..storage.scene_rules import SceneRules
from .preset_scale import USUAL, scale_of, scale_of_scene, scaled
from .tagging import UNIT_ROLE_BY_JOB, require_editable, tag

_TURRET_STATS = [name for name, stat in UNIT_STATS.items() if stat.section == "turret"]


def apply(scan: SceneScan, view_layer: ViewLayer, kind: str, path: Path, objects: list[Object]) -> None:
    """Apply a preset: a unit type, a factory or a building to the objects, and any other to the scene.

    Everything is read and checked before anything is changed.
    """
    scene, scale = scan.scene, scale_of_scene(scan)
    preset = read_preset(path, kind)
    wanted = _missing_rules(scan.rules, preset, path)
    jobs = {key: rule for (of, key), rule in wanted.items() if of == "job_types"}
    wanted |= _prerequisite_jobs(scan.rules, {key_of(path.stem): preset} if kind == "job_types" else jobs)
    if kind == "job_types" and key_of(path.stem) in from_properties.RESERVED_JOBS:
        raise Problem(str(path), "the game needs this name", "Rename the file")
    if kind == "unit_types":
        scene_units = {
            obj.rts.unit_type: scan.scene_unit(obj) for obj in reversed(objects) if obj.rts.unit_type
        }
        require_editable([*scene_units, *(objects if preset.caravan_range else ())])
    elif kind == "factories":
        if key_of(preset.job).upper() in UNIT_ROLE_BY_JOB:
            raise Problem(str(path), f"only a unit gives {label_of(preset.job)}", "Use a unit type's preset")
        objects = tag(scene, view_layer, objects, "FACTORY", preset.job)
    elif kind == "building_types":
        objects = tag(scene, view_layer, objects, "BUILDING", "")
    for (of, name), record in wanted.items():
        to_properties.store_rule(scene, of, label_of(name), scaled(record, scale))
    scene_rules = SceneRules(scene)
    if kind == "unit_types":
        for scene_unit in scene_units.values():
            _apply_unit_type(scene_unit, preset, scene_rules)
    elif kind == "factories":
        for obj in objects:
            to_properties.store_factory(obj.rts, scaled(preset, scale), scene_rules)
    elif kind == "building_types":
        for obj in objects:
            obj.rts.building_type = None
            to_properties.store_building(obj.rts, scaled(preset, scale), scene)
    elif kind == "research":
        to_properties.store_research(
            scene, {key: scaled(topic, scale) for key, topic in preset.items()}, scene_rules
        )
    else:
        to_properties.store_rule(scene, kind, label_of(tidy(path.stem)), scaled(preset, scale))


def save(scan: SceneScan, kind: str, name: str, source: Any) -> tuple[Path, list[Problem]]:
    """Save a unit, a Job Factory, a building or a rule as a preset, with the scene's rules that it names.

    A rule is not saved over a preset of its name. Where the two differ, a Problem for it is returned.
    """
    stem = file_stem(name)
    scene_rules, scale = SceneRules(scan.scene), 1 / scale_of_scene(scan)
    scene_rules.problems.clear()  # only those of what is saved matter
    preset: Any
    if kind == "unit_types":
        preset = _unit_type_preset(scan.scene_unit(source), scene_rules)
    elif kind == "factories":
        preset = scaled(from_properties.factory(source.rts), scale)
        if not (job := scene_rules.require("job_types", preset.job, source.name, "gives")):
            raise Problem(source.name, "has no job type that plays", "Mend that first")
        preset = replace(preset, job=job)
    elif kind == "building_types":
        preset = scaled(_building_preset(scan, source), scale)
    elif kind == "research":
        topics = scene_rules.research(
            {each: [key_of(each.name)] for each in unit_types_in(scan.scene)},
            {obj: [key_of(obj.name)] for obj in scan.building_types},
        )
        preset = {key: scaled(topic, scale) for key, topic in topics.items()}
    else:
        preset = unlabelled(scaled(scene_rules.record(kind, source), scale))
    if scene_rules.problems:
        raise scene_rules.problems[0]
    path = write(kind, stem, preset)
    named = _named_by(preset)
    jobs = [key_of(source.name)] if kind == "job_types" else [key for of, key in named if of == "job_types"]
    named += [
        ("job_types", key)
        for job in jobs
        for key in [*planning_domain(job, scene_rules.rules.job_types).kinds][1:]
    ]
    unsaved = []
    for of, key in dict.fromkeys(named):
        if key not in getattr(scene_rules, of) or not is_file_name(key):
            continue
        rule = unlabelled(scaled(getattr(scene_rules, of)[key], scale))
        if not (existing := own_file(of, key) or files(of).get(key)):
            write(of, tidy(key), rule)
        elif not holds(existing, of, rule):
            fault = "differs from the preset of that name, which other scenes will get in its place"
            subject = f"{NOUNS[of]} {scene_rules.label(of, key)}"
            unsaved.append(Problem(subject, fault, "Save it too, and apply it in those scenes"))
    return path, unsaved


def _apply_unit_type(scene_unit: SceneUnit, preset: UnitType, scene_rules: SceneRules) -> None:
    authored, size = scene_unit.unit_type, scene_unit.size
    scale, has_a_body = scale_of(size), preset.locomotion != "legs" or bool(preset.length)
    # A preset that gives all its measures, on a model that is no upright figure either, goes by the width.
    is_sized = has_a_body and bool(
        preset.height and (authored.found_locomotion not in ("", "LEGS") or authored.body_length)
    )
    is_oversize = not has_a_body and preset.radius * scale > 2 * size.fitting_radius  # as the giant is
    if is_sized or is_oversize:
        scale = size.fitting_radius / preset.radius
    fitted = scaled(preset, scale)
    if not has_a_body and authored.locomotion == authored.found_locomotion:  # a tank may be an archer
        turret = {key: getattr(authored, key) or None for key in _TURRET_STATS if not getattr(fitted, key)}
        fitted = replace(fitted, locomotion=authored.locomotion.lower(), **turret)
    to_properties.store_unit_type(authored, fitted, scene_rules)
    if is_sized:  # the body has to fit the model, whose proportions are its own
        authored.height, authored.length = 0, size.length(authored) or authored.length
    for key, usual in USUAL.items():
        if math.isclose(getattr(preset, key), usual):
            setattr(authored, key, 0)
    if fitted.caravan_range:
        scene_unit.obj.rts.role, scene_unit.obj.rts.navigation_range = "CARAVAN", fitted.caravan_range


def _unit_type_preset(scene_unit: SceneUnit, scene_rules: SceneRules) -> UnitType:
    """Build a unit's preset. Stats that follow from its size are saved for the presets' standard height."""
    authored, tag = scene_unit.unit_type, scene_unit.obj.rts
    stats: dict[str, Any] = scenario_stats(scene_unit.size, authored)
    for key in ("height", "length", "turning_radius"):
        if not getattr(authored, key):  # it follows whichever model the preset is applied to
            stats[key] = None
    stats["caravan_range"] = from_properties.length(tag.navigation_range) if tag.role == "CARAVAN" else None
    preset = scaled(
        replace(scene_rules.unit_type(authored, scene_unit.obj.name), **stats), 1 / scale_of(scene_unit.size)
    )
    usual: dict[str, Any] = {key: value for key, value in USUAL.items() if not getattr(authored, key)}
    usual |= {} if authored.vision else {"vision": None}
    usual |= {} if authored.can_move else {"speed": 0.0}
    return replace(preset, **usual)


def _building_preset(scan: SceneScan, obj: Object) -> BuildingType:
    """Build a building's preset. What it trains and researches goes by name, whatever the scene has."""
    tag = settings_holder(obj).rts
    if obj not in (*scan.with_role("BUILDING"), *scan.building_types):
        raise Problem(obj.name, "is hidden, so it cannot be measured", "Unhide it")
    return replace(
        from_properties.building_type(tag),
        trains=tuple(filter(None, (key_of((each.unit_type or each).name) for each in tag.trains))),
        researches=tuple(filter(None, (key_of(each.name) for each in tag.researches))),
        **shape_keys(scan, obj),
    )


def _named_by(preset: Any) -> list[tuple[str, str]]:
    if isinstance(preset, UnitType):
        jobs = (*(preset.jobs or ()), *preset.offers)
        return [*(("abilities", key) for key in preset.abilities), *(("job_types", key) for key in jobs)]
    if isinstance(preset, dict):
        return [("abilities", key) for topic in preset.values() for key in topic.unlocks]
    return [("job_types", preset.job)] if isinstance(preset, FactoryType) else []


def _missing_rules(scene_rules: SceneRules, preset: Any, path: Path) -> dict[tuple[str, str], Any]:
    """Read the rules that a preset names and the scene lacks, from the user's presets."""
    found = {}
    for kind, name in _named_by(preset):
        if not scene_rules.resolve(kind, name):
            own = {key_of(stem): file for stem, file in files(kind).items()}
            key = NameIndex(own).resolve(key_of(name))
            if key not in own or key in from_properties.RESERVED_JOBS:
                fault = (
                    f"names the {NOUNS[kind].lower()} {name!r}, which is neither in this scene nor a preset"
                )
                raise Problem(str(path), fault, suggest(name, getattr(scene_rules.rules, kind)))
            found[kind, name] = read_preset(own[key], kind)
    return found


def _prerequisite_jobs(scene_rules: SceneRules, jobs: dict[str, JobType]) -> dict[tuple[str, str], JobType]:
    """Returns the user's job presets that produce what these jobs need and nothing in the scene produces."""
    known = scene_rules.rules.job_types | jobs
    results, spare = {job.result for job in known.values()}, {}
    for stem, path in files("job_types").items() if jobs else ():
        with suppress(Problem):  # a broken one harms only those who ask for it
            job = read_preset(path, "job_types")
            if key_of(stem) not in (*known, *from_properties.RESERVED_JOBS) and job.result not in results:
                spare[key_of(stem)] = job
    chained = (key for job in jobs for key in planning_domain(job, known | spare).kinds)
    return {("job_types", key): spare[key] for key in chained if key in spare}
