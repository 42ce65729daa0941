"""The add-on's preferences, made of sections. A module brings a `Section`, and `ui.register` lists it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import AddonPreferences, Context, UILayout

from .registration import register_classes, unregister_classes
from .translation import own_layout

ADDON = __name__.rsplit(".", 3)[0]

_registered: list[type] = []


@dataclass(frozen=True)
class Section:
    """One collapsible part of the preferences: a property group, and the function that draws it."""

    name: str  # under which its settings are stored
    label: str
    settings: type[bpy.types.PropertyGroup]
    draw: Callable[[UILayout, Any], None]  # takes a layout, and the settings

    def values(self) -> Any:
        """Return its settings.

        An add-on that was enabled for one run, as by `--addons`, has no saved preferences, and so keeps them
        on the window manager.
        """
        context = bpy.context
        entry = context.preferences.addons.get(ADDON)
        return (
            getattr(entry.preferences, self.name)
            if entry
            else getattr(context.window_manager, _unsaved(self))
        )


def _unsaved(section: Section) -> str:
    return f"rts_unsaved_{section.name}"


def register(sections: tuple[Section, ...]) -> None:
    def draw(self: AddonPreferences, _context: Context) -> None:
        for section in sections:
            header, body = own_layout(self.layout).panel(f"rts_{section.name}")
            header.label(text=section.label)
            if body:
                body.use_property_split, body.use_property_decorate = True, False
                section.draw(body, getattr(self, section.name))

    pointers = {section.name: PointerProperty(type=section.settings) for section in sections}
    members = {"bl_idname": ADDON, "draw": draw, "__annotations__": pointers}
    whole = type("RTSPreferences", (bpy.types.AddonPreferences,), members)
    _registered[:] = *(section.settings for section in sections), whole
    register_classes(_registered)
    for section in sections:
        setattr(bpy.types.WindowManager, _unsaved(section), pointers[section.name])


def unregister(sections: tuple[Section, ...]) -> None:
    for section in sections:
        delattr(bpy.types.WindowManager, _unsaved(section))
    unregister_classes(_registered)
