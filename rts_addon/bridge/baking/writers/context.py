"""The context that the writers of a bake share, and the pooling of objects that come and go."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....core.base.arrays import Bools, Floats, Ints
from ...blender.hierarchy import Part, instanced_collection
from ...blender.visibility import Visibility
from ...rig.actions import Channel
from ...rig.puppet import Puppet
from ...scene.scene_scan import SceneScan
from ...scene.scene_unit import SceneUnit
from ...stage.stage import Mark
from ..sampling.bake_samples import BakeSamples
from .collection_mirrors import Replacements
from .keyed_visibility import PATHS, keyed_hidden
from .keys import TURN_TOLERANCE, KeyWriter, size_keys, vector_keys

MODEL = "rts_model"  # on the root of a trained or spawned unit or a placed building: its model's name
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


@dataclass(frozen=True, eq=False)
class Appearance:
    """One period in which a short-lived object, such as a shot, shows. Its keys are linear."""

    look: Hashable
    samples: Ints  # [n]
    values: dict[str, Floats]  # by data path, [n, C]. It has a scale


class BakeContext:
    """The state that all writers of one bake share: its frames, its keys, and what replaces what."""

    def __init__(self, samples: BakeSamples, scan: SceneScan, name: str, mark: Mark) -> None:
        scene, self.unit_height = scan.scene, scan.unit_height
        self.samples = samples
        self.frames = samples.frames + scene.frame_start
        self.mark = mark
        self.frame_count = int(samples.frames[-1]) + 1
        self.motion = KeyWriter(name, mark)
        self.layer_keys = 0  # how many keys `OffsetWriter` has put on NLA tracks, mostly for foot IK
        self.replacements = Replacements()
        self.scenery: dict[Object, tuple[SceneUnit, Puppet]] = {}  # the copies of tagged scenery
        self._layers = [Visibility(view_layer) for view_layer in scene.view_layers]
        self._hidden: dict[tuple[Object, str], Bools] = {}  # by object and data path, [S]

    def copy(self, scene_unit: SceneUnit, name: str, frame: Matrix, collection: Collection) -> Puppet:
        """Create a baked copy of a unit's objects, with its root at `frame`."""
        puppet = Puppet(f"{name} (baked)", scene_unit.parts, frame, collection, self.mark)
        puppet.unshare()
        puppet.root.matrix_basis, puppet.root.empty_display_size = frame, scene_unit.size.fitting_radius
        return puppet

    def replace(self, scene_unit: SceneUnit, puppet: Puppet) -> None:
        """Have the puppet's objects take the places of the authored unit's in the baked scene."""
        own = [part.obj for part in scene_unit.parts if not part.instanced]
        solid = [obj for obj in own if obj.type != "EMPTY"] or own
        if not any(layer.shows(obj) for layer in self._layers for obj in solid):
            # An edit of the take has hidden or deleted it, so where it is filed now would hide the copy too.
            self.replacements.substitutes |= {obj: [] for obj in own}
            return
        for part, copy in zip(scene_unit.parts, puppet.objects, strict=True):
            if part.instanced:
                if instancer := _instancer_of(part, scene_unit):
                    self.replacements.substitutes[instancer].append(copy)
                    inherit_ray_visibility(copy, instancer)
                continue
            self.replacements.substitutes[part.obj].append(copy)
            if not part.rendered and any(layer.renders(part.obj) for layer in self._layers):
                copy.hide_render, copy.hide_viewport = False, part.obj.hide_viewport
        self.replacements.companions[body_of(scene_unit)].append(puppet.root)

    def copy_keyed_visibility(
        self, scene_unit: SceneUnit, puppet: Puppet, clips: Container[Channel] = ()
    ) -> None:
        """Hide the copies as the originals are keyed, except on channels that the clips control."""
        for index, (part, copy) in enumerate(zip(scene_unit.parts, puppet.objects, strict=True)):
            instancer = _instancer_of(part, scene_unit) if part.instanced else None
            for obj in filter(None, (part.obj, instancer)):
                for path, hidden in keyed_hidden(obj, self.frames).items():
                    if (index, path, 0) not in clips and (obj == part.obj or not getattr(part.obj, path)):
                        self.hide(copy, path, hidden)

    def hide(self, obj: Object, path: str, hidden: Bools) -> None:
        """Add samples at which the object is hidden. `key_visibility` writes the keys."""
        self._hidden[obj, path] = hidden | self._hidden.get((obj, path), False)

    def switch_lights_off(self, objects: Iterable[Object], gone: Bools) -> None:
        """Hide the lights among these objects while they are `gone`: scale does not dim a light."""
        for light in (obj for obj in objects if obj.type == "LIGHT"):
            for path in PATHS:
                if not getattr(light, path) or (light, path) in self._hidden:
                    self.hide(light, path, gone)

    def key_visibility(self) -> None:
        every = np.ones(len(self.frames), bool)
        for (obj, path), hidden in self._hidden.items():
            self.motion.key(obj, vector_keys(path, self.frames, hidden[:, None].astype(float), 0.1, every))

    def resize(self, puppet: Puppet, size: Floats) -> None:
        """Key the scale of a puppet's root. `size` is [S, 3], and 0 while it is gone."""
        self.motion.key(puppet.root, size_keys(self.frames, size))
        self.switch_lights_off(puppet.objects, size[:, 0] == 0)

    def key_pooled(
        self, appearances: Iterable[Appearance], make: Callable[[Any], Object], tolerance: float
    ) -> None:
        """Key the appearances on a pool of objects for each look. `make` is called when none is free."""
        pools: dict[Hashable, list[list[Appearance]]] = defaultdict(list)
        for appearance in sorted(appearances, key=lambda appearance: appearance.samples[0]):
            pool = pools[appearance.look]
            # Two frames of rest, or a render's motion blur would draw it from one place to the next.
            since = self.frames[appearance.samples[0]] - 2
            free = next((each for each in pool if self.frames[each[-1].samples[-1]] < since), None)
            if free is None:
                free = []
                pool.append(free)
            free.append(appearance)
        for look, pool in pools.items():
            for schedule in pool:
                self._key_appearances(make(look), schedule, tolerance)

    def _key_appearances(self, obj: Object, schedule: list[Appearance], tolerance: float) -> None:
        seen = np.concatenate([appearance.samples for appearance in schedule])
        around = [(appearance.samples[0] - 1, appearance.samples[-1] + 1) for appearance in schedule]
        samples = np.union1d(seen, np.clip([0, *np.ravel(around)], 0, len(self.frames) - 1))
        there, frames = np.isin(samples, seen), self.frames[samples]
        # Out of sight, it waits where it was last, and is at its next place a sample early.
        nearest = np.maximum(np.cumsum(there) - 1 + (~there & np.append(there[1:], False)), 0)
        for path in schedule[0].values:
            values = np.concatenate([appearance.values[path] for appearance in schedule])[nearest]
            if path == "scale":
                self.motion.key(obj, size_keys(frames, values * there[:, None]))
            else:
                allowed = tolerance if path == "location" else 4 * TURN_TOLERANCE
                self.motion.key(obj, vector_keys(path, frames, values, allowed, ~there))


def body_of(scene_unit: SceneUnit) -> Object:
    """Returns the part that decides in which collections and view layers the unit as a whole is."""
    own = [part for part in scene_unit.parts if not part.instanced] or scene_unit.parts
    solid = [part for part in own if part.obj.type == "MESH" or instanced_collection(part.obj)]
    return max(solid or own, key=lambda part: part.shown + part.rendered).obj


def inherit_ray_visibility(obj: Object, source: Object) -> None:
    """Apply the source's ray visibility, holdout and shadow catcher, as an instancer does to an instance."""
    for name in (f"visible_{ray}" for ray in _RAYS):
        setattr(obj, name, getattr(obj, name) and getattr(source, name))
    obj.is_holdout |= source.is_holdout
    obj.is_shadow_catcher |= source.is_shadow_catcher


def _instancer_of(part: Part, scene_unit: SceneUnit) -> Object | None:
    """Returns the object in the scene through which an instanced part shows."""
    instancers = [
        each.obj for each in scene_unit.parts if not each.instanced and instanced_collection(each.obj)
    ]
    direct = (
        obj
        for obj in instancers
        if (inner := instanced_collection(obj)) and part.obj in inner.all_objects.values()
    )
    return next(direct, instancers[0] if instancers else None)
