"""What all that writes a film's objects has in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ..puppet import Puppet
from ..stage import Mark
from ..survey import Actor
from .film import Film
from .keys import TURN_TOLERANCE, Motion, size_keys, vector_keys


@dataclass(frozen=True, eq=False)
class Appearance:
    """Of something that comes and goes. Between its samples it moves in straight lines."""

    look: Hashable
    samples: Ints  # [n]
    values: dict[str, Floats]  # by data path, [n, C]. It has a scale


class Studio:
    def __init__(self, film: Film, first_frame: int, name: str, mark: Mark) -> None:
        self.film, self.frames, self.mark = film, film.frames + first_frame, mark
        self.frame_count = int(film.frames[-1]) + 1
        self.motion = Motion(name, mark)
        self.stand_ins: dict[Any, Any] = {}  # authored objects, and their baked copies

    def copy(self, actor: Actor, name: str, frame: Any, collection: Any) -> Puppet:
        puppet = Puppet(f"{name} (baked)", actor.parts, frame, collection, self.mark)
        puppet.root.matrix_basis, puppet.root.empty_display_size = frame, actor.size.fitting_radius
        pairs = zip(actor.parts, puppet.objects, strict=True)
        self.stand_ins |= {part.obj: copy for part, copy in pairs if not part.instanced}
        return puppet

    def resize(self, puppet: Puppet, size: Floats) -> None:
        """`size` is [S, 3]. A light would shine on at any size."""
        self.motion.key(puppet.root, size_keys(self.frames, size))
        gone, every = (size[:, :1] == 0).astype(float), np.ones(len(size), bool)
        for light in (obj for obj in puppet.objects if obj.type == "LIGHT"):
            for path in ("hide_render", "hide_viewport"):
                if not getattr(light, path):
                    self.motion.key(light, vector_keys(path, self.frames, gone, 0.1, every))

    def stage(self, appearances: Iterable[Appearance], make: Callable[[Any], Any], tolerance: float) -> None:
        """An object that is out of use plays the next appearance of its look."""
        casts: dict[Hashable, list[list[Appearance]]] = defaultdict(list)
        for appearance in sorted(appearances, key=lambda appearance: appearance.samples[0]):
            cast = casts[appearance.look]
            # Two frames of rest, or a render's motion blur would draw it from one place to the next.
            since = self.frames[appearance.samples[0]] - 2
            if not (
                free := next((roles for roles in cast if self.frames[roles[-1].samples[-1]] < since), [])
            ):
                cast.append(free)
            free.append(appearance)
        for look, cast in casts.items():
            for roles in cast:
                self._key_appearances(make(look), roles, tolerance)

    def _key_appearances(self, obj: Any, roles: list[Appearance], tolerance: float) -> None:
        seen = np.concatenate([role.samples for role in roles])
        around = [(role.samples[0] - 1, role.samples[-1] + 1) for role in roles]
        samples = np.union1d(seen, np.clip([0, *np.ravel(around)], 0, len(self.frames) - 1))
        there, frames = np.isin(samples, seen), self.frames[samples]
        # Out of sight, it waits where it was last, and is at its next place a sample early.
        nearest = np.maximum(np.cumsum(there) - 1 + (~there & np.append(there[1:], False)), 0)
        for path in roles[0].values:
            values = np.concatenate([role.values[path] for role in roles])[nearest]
            if path == "scale":
                self.motion.key(obj, size_keys(frames, values * there[:, None]))
            else:
                allowed = tolerance if path == "location" else 4 * TURN_TOLERANCE
                self.motion.key(obj, vector_keys(path, frames, values, allowed, ~there))
