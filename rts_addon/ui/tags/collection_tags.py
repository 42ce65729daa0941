"""The operator, menu and panel that tag a collection, from the sidebar and the Outliner."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Menu, UILayout

from ...bridge.authoring import collection_tags, tagging
from ...bridge.blender.hierarchy import role_of
from ...bridge.storage.rule_names import job_of
from ...core.base.problem import Problem
from ..common.list_widgets import menu_field
from ..common.operator import ReportingOperator
from ..common.panel import SidebarPanel, paragraph
from ..common.registration import register_classes, unregister_classes
from ..common.translation import own_layout
from ..properties.tag import CLICK_LAYERS, ROLES
from .operators import job_items


def _chosen(context: Context) -> list[Any]:
    """Return the collections that are selected in the Outliner, or else the active one."""
    in_outliner = context.area and context.area.type == "OUTLINER"
    selected = [each for each in context.selected_ids if each.id_type == "COLLECTION"] if in_outliner else []
    return selected or [each for each in [context.collection] if each and not each.is_embedded_data]


class RTS_OT_tag_collection(ReportingOperator):
    """Give a role to each thing in the collection that has none, and to all that is put there later"""

    bl_idname = "rts.tag_collection"
    bl_label = "Tag Collection"
    bl_options = {"UNDO"}

    role: EnumProperty(name="Role", items=ROLES, default="OBSTACLE", options={"SKIP_SAVE"})
    job: EnumProperty(name="Job", items=job_items, default=2, options={"SKIP_SAVE"})  # Chop Wood
    layer: EnumProperty(
        name="Click Layer",
        description="Given alone, it keeps the role",
        items=CLICK_LAYERS,
        options={"SKIP_SAVE"},
    )
    collection: StringProperty(name="Collection", description="If not the active one", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        if properties.is_property_set("layer"):
            return next(item[2] for item in CLICK_LAYERS if item[0] == properties.layer)
        return "Take back the collection's role" if properties.role == "NONE" else cls.__doc__ or ""

    def run(self, context: Context) -> None:
        collections, is_set = self._collections(context), self.properties.is_property_set
        for collection in collections:
            if is_set("layer"):
                collection.rts.click_layer = self.layer
            if is_set("role") or not is_set("layer"):
                collection.rts.role, collection.rts.is_elder = "NONE", False
                tagging.apply_tag(context.scene, [collection], tagging.Tag(self.role, self.job))
        context.view_layer.update()
        collection_tags.propagate_tags()
        by_collection = collection_tags.targets_by_collection()
        things = [obj for collection in collections for obj in by_collection.get(collection, ())]
        editable = list(filter(tagging.is_editable, things))
        following = list(filter(collection_tags.follows_a_collection, editable))
        tagging.complete_tags(context.scene, context.view_layer, following)
        counts = {
            "Things that follow the collection": len(following),
            "With a tag of their own": len(editable) - len(following),
            "Linked from a library, and so left out": len(things) - len(editable),
        }
        said = ". ".join(f"{what}: {count:,}" for what, count in counts.items() if count)
        self.report({"WARNING" if editable != things else "INFO"}, said or "Nothing follows the collection")

    def _collections(self, context: Context) -> list[Any]:
        known: Any = bpy.data.collections
        if self.collection and self.collection not in known:
            raise Problem(self.collection, "is no collection of this file")
        collections = [known[self.collection]] if self.collection else _chosen(context)
        if not collections:
            raise Problem("", "The Scene Collection cannot be tagged", "Click another in the Outliner")
        for collection in collections:
            if not tagging.is_editable(collection):
                raise Problem(collection.name, "is linked from a library", "Tag it in its own file")
        return collections


class RTS_MT_collection_role(bpy.types.Menu):
    """The role of each thing in the collection that has none of its own"""

    bl_label = "RTS Role"

    def draw(self, context: Context) -> None:
        layout: Any = own_layout(self.layout)
        for key, label, _, icon, _ in ROLES:
            if key != "FACTORY":
                layout.operator("rts.tag_collection", text=label, icon=icon).role = key
        layout.separator()
        layout.label(text="Job Factory", icon="TOOL_SETTINGS")
        for key, label, *_ in job_items(None, context):
            if key != "CARAVAN":
                button = layout.operator("rts.tag_collection", text=label, translate=False)
                button.role, button.job = "FACTORY", key


class RTS_PT_collection(SidebarPanel):
    bl_label = "Collection"
    bl_parent_id = "RTS_PT_tags"
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("LEVEL",)

    def fill(self, context: Context, layout: UILayout) -> None:
        if not (chosen := _chosen(context)):
            paragraph(context, layout, "Click a collection in the Outliner to tag all that is in it.")
            return
        collection, role = chosen[0], role_of(chosen[0])
        layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
        layout.enabled = tagging.is_editable(collection)
        label = (
            job_of(collection.rts)
            if role == "FACTORY"
            else next(item[1] for item in ROLES if item[0] == role)
        )
        menu_field(layout, "Role").menu("RTS_MT_collection_role", text=label, translate=False)
        layer = collection.rts.click_layer if collection.is_property_set("rts") else "ROLE"
        menu_field(layout, "Click Layer").operator_menu_enum(
            "rts.tag_collection", "layer", text=next(item[1] for item in CLICK_LAYERS if item[0] == layer)
        )
        if role in tagging.TEAM_ROLES:
            layout.prop(collection.rts, "team")


def _in_outliner(menu: Menu, _context: Context) -> None:
    layout = own_layout(menu.layout)
    layout.separator()
    layout.menu("RTS_MT_collection_role")
    layout.operator_menu_enum("rts.tag_collection", "layer", text="RTS Click Layer")


_OUTLINER_MENU: Any = bpy.types.OUTLINER_MT_collection
_CLASSES = (RTS_OT_tag_collection, RTS_MT_collection_role, RTS_PT_collection)


def register() -> None:
    register_classes(_CLASSES)
    _OUTLINER_MENU.append(_in_outliner)


def unregister() -> None:
    _OUTLINER_MENU.remove(_in_outliner)
    unregister_classes(_CLASSES)
