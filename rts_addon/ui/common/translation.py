"""Keeps the add-on's labels out of Blender's own dictionary.

Blender translates any label that it has a word for, so "Unit" would come out as a unit of measure, and so
would an object that the user named so. A lookup in a translation context of our own finds neither.
`registration` gives that context to classes and properties, and `own_layout` to the text in a layout.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from bpy.types import UILayout

CONTEXT = "RTS Preview"

_FUNCTIONS: Any = UILayout.bl_rna.functions
# For each method of a layout, the arguments that set the context: `text_ctxt`, `heading_ctxt` or none.
_CONTEXT_ARGUMENTS = {
    name: {argument.identifier: CONTEXT for argument in function.parameters if "_ctxt" in argument.identifier}
    for name, function in _FUNCTIONS.items()
}


def own_layout(layout: UILayout | None) -> UILayout:
    """Wrap a layout that Blender hands over, so that it and all its sub-layouts draw text in our context."""
    return cast(UILayout, _LayoutProxy(layout))


class _LayoutProxy:
    """Stands in for a UILayout, and adds the translation context to each call that takes one."""

    def __init__(self, layout: UILayout | None) -> None:
        vars(self)["_layout"] = layout

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._layout, name)
        return partial(_call, value, **_CONTEXT_ARGUMENTS[name]) if name in _CONTEXT_ARGUMENTS else value

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._layout, name, value)


def _call(method: Callable[..., object], /, *arguments: object, **keywords: object) -> object:
    result = method(*arguments, **keywords)
    return tuple(map(_wrapped, result)) if isinstance(result, tuple) else _wrapped(result)


def _wrapped(result: object) -> object:
    return own_layout(result) if isinstance(result, UILayout) else result
