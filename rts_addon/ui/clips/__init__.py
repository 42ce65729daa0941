"""Getting clips in: Import Clips, Borrow Clips, and the bone maps that retargeting goes by."""

from typing import Any

import bpy
from bpy.types import Context, Menu

from ..common.registration import register_classes, unregister_classes
from ..common.translation import own_layout
from . import bone_maps, operators, panels

_CLASSES = (*operators.CLASSES, *bone_maps.CLASSES, *panels.CLASSES)
_IMPORT_MENU: Any = bpy.types.TOPBAR_MT_file_import


def _import_entry(menu: Menu, _context: Context) -> None:
    own_layout(menu.layout).operator("rts.import_clips", text="RTS Clips (.fbx, .glb, .bvh)")


def register() -> None:
    register_classes(_CLASSES)
    _IMPORT_MENU.append(_import_entry)


def unregister() -> None:
    _IMPORT_MENU.remove(_import_entry)
    unregister_classes(_CLASSES)
