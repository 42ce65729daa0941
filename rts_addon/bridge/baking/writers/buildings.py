"""Writes the buildings that were placed during a take, and the rubble of all that fall."""

import numpy as np
from bpy.types import Collection, Object

from ....core.base.arrays import Floats
from ...props.building_models import BuildingModels
from ...props.models import PropModels
from .context import MODEL, BakeContext
from .keys import size_keys


def add_buildings(bake: BakeContext, buildings: BuildingModels, collection: Collection) -> None:
    """A building that has an object of its own sinks as other scenery does, in `add_changed_sites`."""
    models = PropModels(collection, bake.mark, "baked")
    for name, own in bake.samples.buildings.items():
        if buildings.is_placed(own.report):
            root = buildings.add_placed(own.report, models)
            root["rts_building"], root["rts_team"] = name, own.report.team
            if model := buildings.object_of(own.report):
                root[MODEL] = model.name
            _key_height(bake, root, own.progress * bake.samples.sunk.get(name, 1.0))
        if own.is_rubble.any():
            _key_height(bake, buildings.add_rubble(own.report, models), own.is_rubble.astype(float))


def _key_height(bake: BakeContext, root: Object, share: Floats) -> None:
    bake.motion.key(root, size_keys(bake.frames, np.column_stack([share > 0, share > 0, share])))
    bake.switch_lights_off(root.children_recursive, share == 0)
