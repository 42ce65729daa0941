"""The preset menus in the panels' headers."""

from typing import Any

import bpy
from bl_ui.utils import PresetPanel
from bpy.types import Context, UILayout

from ...bridge.storage import preset_files
from ...core.base.known_names import label_of
from ...core.scenario.presets import KINDS
from .translation import own_layout


class _Presets(PresetPanel):
    """A preset menu. It is not `Menu.draw_preset`, which would offer to remove the shipped ones too."""

    kind: str
    layout: Any

    def draw(self, context: Context) -> None:
        layout, own = own_layout(self.layout), preset_files.user_folder()
        layout.emboss = "PULLDOWN_MENU"
        column = layout.column(align=True)
        for name, path in sorted(preset_files.files(self.kind).items()):
            row = column.row(align=True)
            self._button(row, "rts.apply_preset", name, text=label_of(name), translate=False)
            if path.is_relative_to(own):
                self._button(row, "rts.remove_preset", name, text="", icon="REMOVE")
            else:
                row.label(icon="BLANK1")
        layout.separator()
        row = layout.row()
        field = row.row()
        field.emboss = "NORMAL"
        field.prop(context.window_manager, "preset_name", text="")
        self._button(row, "rts.save_preset", context.window_manager.preset_name, text="", icon="ADD")

    def _button(self, layout: UILayout, operator: str, name: str, **look: object) -> None:
        button = layout.operator(operator, **look)
        button.kind, button.name = self.kind.upper(), name


MENUS: dict[str, Any] = {
    kind: type(f"RTS_PT_{kind}_presets", (_Presets, bpy.types.Panel), {"kind": kind, "bl_label": "Presets"})
    for kind in KINDS
}
CLASSES = tuple(MENUS.values())
