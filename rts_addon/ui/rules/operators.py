"""The operators that add, remove and link the scene's rules, and edit the entries of small lists."""

from contextlib import suppress
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Scene

from ...bridge.authoring.tagging import require_editable
from ...bridge.blender.hierarchy import role_of, settings_holder
from ...bridge.protocols import UnitTypeProperties
from ...bridge.storage import research_links, to_properties
from ...bridge.storage.rule_names import NOUNS, find
from ...bridge.storage.scene_rules import SceneRules
from ...core.base.known_names import suggest
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..play.panel_subject import subject, subject_unit
from ..properties.common.live_property import note_edit

KINDS = [(kind.upper(), noun, "") for kind, noun in NOUNS.items()]


def chosen_rule(scene: Scene, kind: str) -> Any:
    """Return the active rule of the scene's list of that kind, or None."""
    rules, index = getattr(scene.rts, kind), getattr(scene.rts, f"{kind}_index")
    return rules[index] if 0 <= index < len(rules) else None


class _RuleEdit(ReportingOperator):
    """An operator that edits the data-block which `owner` returns. Subclasses implement `edit`."""

    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        require_editable([self.owner(context)])
        self.edit(self.owner(context), context)
        note_edit(self, context)

    def owner(self, context: Context) -> Any:
        return context.scene

    def edit(self, owner: Any, context: Context) -> None:
        raise NotImplementedError


class RTS_OT_add_rule(_RuleEdit):
    """Add a job type, an ability, a formation, a research topic or a trigger to the scene"""

    bl_idname = "rts.add_rule"
    bl_label = "Add"

    kind: EnumProperty(name="Kind", description="The list to add to", items=KINDS)
    name: StringProperty(name="Name", description="Its name", options={"SKIP_SAVE"})
    parent: StringProperty(name="Parent", description="The topic that leads to it", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        below = f" that needs {properties.parent}" if properties.parent else ""
        return f"Add a new {NOUNS[properties.kind.lower()].lower()}{below}"

    def edit(self, scene: Scene, _context: Context) -> None:
        parent = (
            self.kind == "RESEARCH"
            and self.parent
            and research_links.topic_named(scene.rts.research, self.parent).name
        )
        rule = to_properties.add_rule(scene, self.kind.lower(), self.name)
        if parent:
            research_links.link(scene.rts.research, parent, rule.name)


class RTS_OT_remove_rule(_RuleEdit):
    """Remove it from the scene, and from the unit types and topics that name it"""

    bl_idname = "rts.remove_rule"
    bl_label = "Remove"

    kind: EnumProperty(name="Kind", description="The list to remove from", items=KINDS)
    name: StringProperty(name="Name", description="The one that is shown, if empty", options={"SKIP_SAVE"})

    def edit(self, scene: Scene, _context: Context) -> None:
        kind = self.kind.lower()
        rules = getattr(scene.rts, kind)
        if not (rule := find(rules, self.name) if self.name else chosen_rule(scene, kind)):
            fault = f"This scene has no {NOUNS[kind].lower()} {repr(self.name) if self.name else 'to remove'}"
            raise Problem("", fault, suggest(self.name, rules.keys()))
        to_properties.remove_rule(scene, kind, rule)


class _Link:
    parent: StringProperty(name="Parent", description="The topic that comes first")
    child: StringProperty(name="Child", description="The topic that needs it")


class RTS_OT_link_topics(_Link, _RuleEdit):
    """Let one topic need another first"""

    bl_idname = "rts.link_topics"
    bl_label = "Link Topics"

    def edit(self, scene: Scene, _context: Context) -> None:
        research_links.link(scene.rts.research, self.parent, self.child)


class RTS_OT_unlink_topics(_Link, _RuleEdit):
    """Remove this link. Both topics stay"""

    bl_idname = "rts.unlink_topics"
    bl_label = "Unlink Topics"

    def edit(self, scene: Scene, _context: Context) -> None:
        to_properties.remove_named(
            research_links.topic_named(scene.rts.research, self.parent).children, self.child
        )


class _UnitTypeEdit(_RuleEdit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, (unit := subject_unit(context)) and unit.rts.unit_type, "Select a unit first")

    def owner(self, context: Context) -> Any:
        return subject_unit(context).rts.unit_type


class RTS_OT_take_job(_UnitTypeEdit):
    """Set whether units of this type take this job"""

    bl_idname = "rts.take_job"
    bl_label = "Take Job"

    job: StringProperty(name="Job", description="The job type's name")
    takes: BoolProperty(name="Takes", description="Whether they take it", default=True, options={"SKIP_SAVE"})

    def edit(self, unit_type: UnitTypeProperties, context: Context) -> None:
        scene_rules = SceneRules(context.scene)
        if (key := scene_rules.resolve("job_types", self.job)) not in scene_rules.work():
            raise Problem("", f"There is no work called {self.job!r}", suggest(self.job, scene_rules.work()))
        taken = scene_rules.jobs_of(unit_type)
        others = [job for job in (scene_rules.work() if taken is None else taken) if job != key]
        to_properties.choose_jobs(unit_type, scene_rules, [*others, key] if self.takes else others)


class _Listed:
    of: EnumProperty(items=[(kind, kind.title(), "") for kind in ("SCENE", "OBJECT", "NODETREE")])
    path: StringProperty(description="Of the list, from the scene, the object in hand or its unit type")


class _EntryEdit(_Listed, _RuleEdit):
    bl_options = {"UNDO", "INTERNAL"}

    def owner(self, context: Context) -> Any:
        obj = subject(context)
        if obj and role_of(obj) == "BUILDING":  # whose lists may be those of its type
            obj = settings_holder(obj)
        owner = {"SCENE": context.scene, "OBJECT": obj, "NODETREE": obj and obj.rts.unit_type}[self.of]
        if not owner:
            raise Problem("", "Nothing that is selected has this list", "Select a tagged object")
        return owner

    def entries(self, owner: Any) -> Any:
        try:
            return owner.path_resolve(self.path)
        except ValueError:
            raise Problem(owner.name, f"has no list {self.path!r}") from None

    def show(self, owner: Any, index: int) -> None:
        if self.path == "skills":
            owner.skill_index = max(0, min(index, len(owner.skills) - 1))


class RTS_OT_add_entry(_EntryEdit):
    """Add an entry to this list"""

    bl_idname = "rts.add_entry"
    bl_label = "Add"

    name: StringProperty(options={"SKIP_SAVE"})
    tip: StringProperty(options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return properties.tip

    def edit(self, owner: Any, _context: Context) -> None:
        entry = self.entries(owner).add()
        if self.name:
            entry.name = self.name
        self.show(owner, len(self.entries(owner)))


class RTS_OT_remove_entry(_EntryEdit):
    """Remove this entry from its list"""

    bl_idname = "rts.remove_entry"
    bl_label = "Remove"

    index: IntProperty(min=0)

    def edit(self, owner: Any, _context: Context) -> None:
        entries = self.entries(owner)
        count = len(entries)
        with suppress(KeyError, TypeError):  # Blender refuses some in silence, so the count decides
            entries.remove(self.index)
        if len(entries) == count:
            raise Problem(owner.name, "has no such entry, or has it from a library")
        self.show(owner, self.index)


CLASSES = (
    RTS_OT_add_rule,
    RTS_OT_remove_rule,
    RTS_OT_link_topics,
    RTS_OT_unlink_topics,
    RTS_OT_take_job,
    RTS_OT_add_entry,
    RTS_OT_remove_entry,
)
