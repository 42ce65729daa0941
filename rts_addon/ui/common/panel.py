"""The base class of the panels in the sidebar's RTS tab, and helpers for their text."""

import textwrap

import bpy
from bpy.types import Context, UILayout

from ...core.base.problem import Problem
from .pages import Page
from .translation import own_layout

_LETTER_WIDTH = 6.4  # pixels, on average


class SidebarPanel(bpy.types.Panel):
    """A panel in the RTS tab, which shows on its pages and not in a baked scene. Subclasses write `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "RTS"
    pages: tuple[Page, ...] = ()  # with none, it shows wherever its parent does

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_on_page = not cls.pages or context.window_manager.rts.page in cls.pages
        return is_on_page and not context.scene.rts.baked_from

    def draw(self, context: Context) -> None:
        layout = own_layout(self.layout)
        layout.use_property_split = True
        layout.use_property_decorate = False
        self.fill(context, layout)

    def fill(self, context: Context, layout: UILayout) -> None:
        raise NotImplementedError


def without_subject(problem: Problem) -> str:
    """Return a problem's text without its subject, for where a button or the panel names that."""
    return str(Problem("", problem.fault[0].upper() + problem.fault[1:], problem.remedy))


def optional_value(layout: UILayout, owner: bpy.types.bpy_struct, name: str) -> None:
    """Draw a property in one row with the checkbox `use_NAME` that turns it on."""
    row = layout.row(heading=owner.bl_rna.properties[name].name)
    row.prop(owner, f"use_{name}", text="")
    value = row.row()
    value.active = getattr(owner, f"use_{name}")
    value.prop(owner, name, text="")


def paragraph(context: Context, layout: UILayout, text: str) -> None:
    """Draw text wrapped to the region's width, which labels do not do by themselves."""
    width = context.region.width / context.preferences.system.ui_scale - 60
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(12, int(width / _LETTER_WIDTH))):
        column.label(text=line, translate=False)
