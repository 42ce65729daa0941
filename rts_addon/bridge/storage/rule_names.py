"""Looks up the scene's own rules by name, and updates the references to one when it is renamed.

A rule is a job type, an ability, a formation, a research topic or a trigger. "Heal Unit" in a panel is
`heal_unit` in a scenario and `HEAL_UNIT` for `rts.tag`.
A rule that has the name of a shipped one takes its place.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Scene

from ...core.base.known_names import label_of
from ...core.base.spelling import NameIndex, tidy
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import ORDER_KINDS, GiveOrder
from ..blender.hierarchy import role_of
from ..protocols import CollectionTagProperties, OrderProperties

# The scene's lists, and what one of their entries is called.
NOUNS = {
    "job_types": "Job Type",
    "abilities": "Ability",
    "formations": "Formation",
    "research": "Topic",
    "triggers": "Trigger",
}
# The tables whose entries are no rules of the scene, but come from the objects that are their models.
MODEL_TABLES = ("unit_types", "building_types")
OWN_JOB = "OWN"  # as a tag's job: `own_job` names it


def key_of(name: str) -> str:
    """Return a rule's key in scenarios and takes. Files store the result, so this cannot change."""
    return "_".join(name.casefold().split())


def scenario_key(kind: str, name: str) -> str:
    """Return the key that a rule of this kind gets. A trigger keeps its name, which messages show."""
    return name if kind == "triggers" else key_of(name)


def same_rule(name: str, other: str) -> bool:
    return key_of(tidy(name)) == key_of(tidy(other))


def words(text: str) -> str:
    """Return the name of a resource or a fact in its normal spelling."""
    return tidy(text).lower()


def find(entries: Any, name: str) -> Any:
    """The entry that a name means, in any spelling. None if there is none, or it could be several."""
    if exact := [entry for entry in entries if entry.name == name]:
        return exact[0]
    by_key = {key_of(entry.name): entry for entry in reversed(list(entries))}
    return by_key.get(NameIndex(by_key).resolve(key_of(name)))


def find_same(entries: Any, name: str) -> Any:
    """As `find`, for a name that is being defined: "ColdSnap" is another rule than "Cold Snap"."""
    entry = find(entries, name)
    return entry if entry and same_rule(entry.name, name) else None


def unused(name: str, keys: Iterable[str]) -> str:
    """Return the name, with a number after it if its key is taken."""
    taken = set(map(tidy, keys))
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(candidate for candidate in names if key_of(tidy(candidate)) not in taken)


def job_of(tag: CollectionTagProperties) -> str:
    return tag.own_job if tag.job == OWN_JOB else label_of(tag.job.lower())


def set_job(tag: CollectionTagProperties, name: str) -> None:
    identifier = key_of(name).upper()
    if identifier != OWN_JOB and identifier in tag.bl_rna.properties["job"].enum_items:
        tag.job = identifier
    else:
        tag.job, tag.own_job = OWN_JOB, name


def unit_types_in(scene: Scene) -> list[Any]:
    tagged = (obj for obj in scene.objects if role_of(obj) != "NONE")
    return list(dict.fromkeys(obj.rts.unit_type for obj in tagged if obj.rts.unit_type))


def building_types_in(scene: Scene) -> list[Any]:
    return [obj for obj in scene.objects if role_of(obj) == "BUILDING" and obj.rts.is_model]


def trigger_orders(scene: Scene) -> Iterator[OrderProperties]:
    """Yield the orders that the scene's triggers give."""
    actions = (action for trigger in scene.rts.triggers for action in trigger.then)
    return (action.order for action in actions if action.kind == GiveOrder.KIND.identifier)


def references(scene: Scene, kind: str, owners: list[Any]) -> Iterator[Any]:
    """The lists whose entries name rules of this kind, in the scene and in these unit types."""
    for topic in scene.rts.research:
        yield from {"abilities": [topic.unlocks], "research": [topic.children]}.get(kind, ())
    if kind == "research":
        buildings = (obj for obj in scene.objects if role_of(obj) == "BUILDING" and obj.is_editable)
        yield from (obj.rts.researches for obj in buildings)
    for owner in owners:
        lists = {"abilities": [owner.abilities], "job_types": [owner.job_choices, owner.offers]}
        yield from lists.get(kind, ())


def follow_rename(scene: Scene, kind: str, old: str, new: str) -> None:
    """Update the references to a renamed rule. Read-only ones find it through its `former_names`."""
    objects, unit_types = editable_users(scene, kind, old)
    for entries in references(scene, kind, unit_types):
        for entry in entries:
            if same_rule(entry.name, old):
                entry.name = new
    collections = [each for each in scene.collection.children_recursive if each.is_editable]
    if kind == "job_types":
        for tag in (each.rts for each in (*objects, *collections) if each.is_property_set("rts")):
            if tag.role == "FACTORY" and same_rule(job_of(tag), old):
                set_job(tag, new)
    fields = [
        (order_kind.identifier, field.stored)
        for order_kind in ORDER_KINDS
        for field in order_kind.fields_of(RuleField)
        if field.table == kind
    ]
    for condition in (each for trigger in scene.rts.triggers for each in trigger.when):
        if kind == "triggers" and same_rule(condition.after, old):
            condition.after = new
    for order in (*(order for take in scene.rts.takes for order in take.orders), *trigger_orders(scene)):
        for identifier, stored in fields:
            if order.kind == identifier and same_rule(getattr(order, stored), old):
                setattr(order, stored, key_of(new))


def editable_users(scene: Scene, kind: str, name: str) -> tuple[list[Any], list[Any]]:
    """Return the scene's objects and unit types whose references to this rule may be changed.

    That leaves out the linked ones, and those shared with another scene that has a rule of this name.
    """
    scenes: Any = bpy.data.scenes
    others = [other for other in scenes if other != scene and find(getattr(other.rts, kind), name)]
    shared = {each for other in others for each in (*other.objects, *unit_types_in(other))}

    def ours(owners: Any) -> list[Any]:
        return [each for each in owners if each.is_editable and each not in shared]

    return ours(scene.objects), ours(unit_types_in(scene))
