"""Tells whether the user has an object showing, in the viewport and in renders.

`Object.visible_get` cannot tell: it also obeys the active viewport's Local View, Local Collections and object
type filters, which have to change nothing in the game.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from bpy.types import Collection, LayerCollection, Object, ViewLayer

from .render_mask import hidden_in_renders

NOTE = "rts_stage"  # on a view layer: what a preview has hidden there, and what was selected


def noted(view_layer: ViewLayer, key: str) -> list[Any]:
    """Return the data-blocks that a play has listed under this key on the view layer."""
    return list(filter(None, view_layer[NOTE][key].values())) if NOTE in view_layer else []


class Visibility:
    """The visibility of objects in a view layer as it was authored, whatever a preview hides."""

    def __init__(self, view_layer: ViewLayer) -> None:
        self._view_layer = view_layer
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what a play has hidden since, which still counts as shown."""
        self.hidden_by_play = set(noted(self._view_layer, "objects"))

    def shows(self, obj: Object) -> bool:
        return not obj.hide_viewport if obj in self.hidden_by_play else self.is_drawn(obj)

    def is_drawn(self, obj: Object) -> bool:
        """Like `shows`, but false for an object that a preview hides."""
        return not obj.hide_viewport and obj in self._shown and not obj.hide_get(view_layer=self._view_layer)

    def renders(self, obj: Object) -> bool:
        return not hidden_in_renders(obj) and obj in self._rendered

    @cached_property
    def _shown(self) -> set[Object]:
        return self._objects(lambda entry: entry.hide_viewport or entry.collection.hide_viewport)

    @cached_property
    def _rendered(self) -> set[Object]:
        return self._objects(lambda entry: hidden_in_renders(entry.collection))

    def _objects(self, is_hidden: Callable[[LayerCollection], bool]) -> set[Object]:
        entries = [self._view_layer.layer_collection]
        for entry in entries:
            entries += [child for child in entry.children if not is_hidden(child)]
        return {obj for entry in entries if not entry.exclude for obj in entry.collection.objects}


class InstanceVisibility:
    """The visibility of objects in an instanced collection, where no view layer has a say."""

    def __init__(self, collection: Collection) -> None:
        self._shown = _enabled(collection, lambda block: block.hide_viewport)
        self._rendered = _enabled(collection, hidden_in_renders)

    def shows(self, obj: Object) -> bool:
        return obj in self._shown

    def renders(self, obj: Object) -> bool:
        return obj in self._rendered


class Unhidden:
    """The visibility of a model that the user has put out of sight: what renders, or else all of it."""

    def __init__(self, objects: list[Object]) -> None:
        rendered = {obj for obj in objects if not hidden_in_renders(obj)}
        self._shown = (
            rendered if any(obj.type not in ("EMPTY", "ARMATURE") for obj in rendered) else set(objects)
        )

    def shows(self, obj: Object) -> bool:
        return obj in self._shown

    renders = shows


def _enabled(top: Collection, is_hidden: Callable[[Any], bool]) -> set[Object]:
    collections = [top]
    for collection in collections:
        collections += [child for child in collection.children if not is_hidden(child)]
    return {obj for collection in collections for obj in collection.objects if not is_hidden(obj)}
