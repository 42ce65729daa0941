"""The search callbacks of text properties. Each returns the values that its field suggests."""

from typing import Any

from bpy.types import Context

from ....bridge.authoring.tagging import ENEMY_TEAM
from ....bridge.blender.hierarchy import role_of
from ....bridge.storage.rule_names import unit_types_in, words
from ....bridge.storage.scene_rules import SceneRules
from ....bridge.storage.wiring import state_names
from ....bridge.takes import id_references
from ....core.base.spelling import name_key
from ....core.scenario.entities import DEFAULT_TEAM
from ....core.scenario.name_check import OFFERED_BY_UNITS
from ....core.scenario.rules import job_types
from ...common import scene_summary


def teams(_owner: Any, context: Context, _text: str) -> list[str]:
    names = (DEFAULT_TEAM, ENEMY_TEAM, *sorted(scene_summary.view(context).teams))
    return sorted({name_key(name): name for name in names}.values())


def resources(_owner: Any, context: Context, _text: str) -> list[str]:
    scene = context.scene
    names = [
        *(kind.resource or "" for kind in SceneRules(scene).rules.job_types.values()),
        *(entry.name for entry in scene.rts.stock),
        *(obj.rts.resource_name for obj in scene.objects if role_of(obj) == "FACTORY"),
    ]
    return sorted(set(map(words, names)) - {""})


def states(owner: Any, context: Context, _text: str) -> list[str]:
    unit_types = unit_types_in(context.scene) if owner.id_data.id_type == "SCENE" else [owner.id_data]
    return list(dict.fromkeys(name for each in unit_types or [None] for name in state_names(each)))


def abilities(_owner: Any, context: Context, _text: str) -> list[str]:
    return SceneRules(context.scene).labels("abilities")


def jobs(_owner: Any, context: Context, _text: str) -> list[str]:
    return SceneRules(context.scene).labels("job_types")


def topics(_owner: Any, context: Context, _text: str) -> list[str]:
    return context.scene.rts.research.keys()


def triggers(_owner: Any, context: Context, _text: str) -> list[str]:
    return context.scene.rts.triggers.keys()


def given_ids(_owner: Any, context: Context, _text: str) -> list[str]:
    return sorted(id_references.given_ids(context.scene))


def offers(_owner: Any, context: Context, _text: str) -> list[str]:
    scene_rules = SceneRules(context.scene)
    kinds = scene_rules.rules.job_types.items()
    return [scene_rules.label("job_types", key) for key, kind in kinds if kind.result in OFFERED_BY_UNITS]


def results(_owner: Any, context: Context, _text: str) -> list[tuple[str, str]]:
    needs = {words(need.name): job.name for job in context.scene.rts.job_types for need in job.needs}
    own = [(fact, f"{job} needs it") for fact, job in needs.items() if fact and fact not in job_types.DERIVED]
    return [*job_types.RESULTS.items(), *own]


def needs(owner: Any, context: Context, text: str) -> list[tuple[str, str]]:
    return [*job_types.NEEDS.items(), *remembered(owner, context, text)]


def remembered(_owner: Any, context: Context, _text: str) -> list[tuple[str, str]]:
    facts = {words(job.result): job.name for job in context.scene.rts.job_types}
    return [
        (fact, f"The result of {job}")
        for fact, job in facts.items()
        if fact and fact not in job_types.DERIVED
    ]


def source_bones(pair: Any, _context: Context, _text: str) -> list[str]:
    bone_map = pair.id_data.path_resolve(pair.path_from_id().rpartition(".")[0])
    return bone_map.source_bones.splitlines()


def own_bones(pair: Any, context: Context, _text: str) -> list[str]:
    units = (obj for obj in context.scene.objects if role_of(obj) != "NONE")
    top = next((obj for obj in units if obj.rts.unit_type == pair.id_data), None)
    objects = [top, *top.children_recursive] if top else []
    return [bone.name for obj in objects if obj.pose for bone in obj.pose.bones]
