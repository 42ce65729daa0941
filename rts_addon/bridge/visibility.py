"""Whether the user has an object showing, in the viewport and in renders."""

from functools import cached_property
from typing import Any

NOTE = "rts_stage"  # on a view layer: what a preview has hidden there, and what was selected


def noted(view_layer: Any, key: str) -> list[Any]:
    return list(filter(None, view_layer[NOTE][key].values())) if NOTE in view_layer else []


class Visibility:
    """In a view layer, whatever a preview hides."""

    def __init__(self, view_layer: Any) -> None:
        self._view_layer = view_layer
        self.stood_in_for = set(noted(view_layer, "objects"))

    def shows(self, obj: Any) -> bool:
        if obj in self.stood_in_for:
            return not obj.hide_viewport
        return bool(obj.visible_get(view_layer=self._view_layer))

    def renders(self, obj: Any) -> bool:
        return not obj.hide_render and obj in self._rendered

    @cached_property
    def _rendered(self) -> set[Any]:
        entries = [self._view_layer.layer_collection]
        for entry in entries:
            entries += [child for child in entry.children if not child.collection.hide_render]
        return {obj for entry in entries if not entry.exclude for obj in entry.collection.objects}


class InstanceVisibility:
    """In an instanced collection, where no view layer has a say."""

    def __init__(self, collection: Any) -> None:
        self._shown, self._rendered = (
            _enabled(collection, flag) for flag in ("hide_viewport", "hide_render")
        )

    def shows(self, obj: Any) -> bool:
        return obj in self._shown

    def renders(self, obj: Any) -> bool:
        return obj in self._rendered


def _enabled(top: Any, flag: str) -> set[Any]:
    collections = [top]
    for collection in collections:
        collections += [child for child in collection.children if not getattr(child, flag)]
    return {obj for collection in collections for obj in collection.objects if not getattr(obj, flag)}
