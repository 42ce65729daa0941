"""Keeps the instances of a collection whole in renders, while a play masks objects in that collection.

Disable in Renders holds in every instance of an object too. So each such instancer gets a twin that only
renders, and whose collection has unmasked copies of just the masked objects.
"""

from functools import cache

import bpy
from bpy.types import Collection, Object, ViewLayer

from ..blender import render_mask
from ..blender.hierarchy import instanced_collection, is_authored
from ..blender.references import local_copy
from ..blender.visibility import InstanceVisibility, Visibility
from .stage import Mark


def fill_in_instances(view_layer: ViewLayer, stage: Collection, mark: Mark) -> None:
    """Add the twins for what is masked now to the stage's collection."""
    masked = set(render_mask.masked())

    def copy_of(obj: Object) -> Object:
        copy: Object = mark(local_copy(obj, f"{obj.name} (instanced)"))
        copy.property_unset("rts")
        render_mask.unmask(copy)
        return copy

    def twin_of(instancer: Object) -> Object | None:
        shown = instanced_collection(instancer)
        if not shown or not (missing := missing_from(shown)):
            return None
        twin = copy_of(instancer)
        twin.instance_collection = missing
        return twin

    @cache
    def missing_from(collection: Collection) -> Collection | None:
        affected = [obj for obj in collection.all_objects if obj in masked or instanced_collection(obj)]
        rendered = filter(InstanceVisibility(collection).renders, affected) if affected else ()
        if not (copies := [c for obj in rendered if (c := copy_of(obj) if obj in masked else twin_of(obj))]):
            return None
        missing: Collection = mark(bpy.data.collections.new(f"{collection.name} (instanced)"))
        missing.instance_offset = collection.instance_offset
        for copy in copies:
            missing.objects.link(copy)
        return missing

    visibility = Visibility(view_layer)
    for obj in [
        obj for obj in filter(None, view_layer.objects) if instanced_collection(obj) and obj not in masked
    ]:
        if is_authored(obj) and visibility.renders(obj) and (twin := twin_of(obj)):
            twin.hide_viewport = True
            stage.objects.link(twin)
