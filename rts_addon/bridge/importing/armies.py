"""Finds the armies among a scenario's units, so that each becomes one object again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...core.scenario.entities import Unit
from ..blender.members import member_ids, split_id
from ..storage.army import MOST_IN_ARMY


def tagged_units(units: list[Unit], taken: set[str | None]) -> Iterator[tuple[Unit, list[Unit]]]:
    """Yield each unit that gets an object, with the members that it stands for. `taken` has all ids."""
    for owner, group in groupby(units, lambda unit: split_id(unit.id)[0]):
        members = list(group)
        if owner and owner not in taken and _are_an_army(owner, members):
            x, y = np.mean([unit.position[:2] for unit in members], axis=0).tolist()
            scales = [unit.scale for unit in members]
            # Coarse, so that armies share a unit type.
            scale = float(f"{(min(scales) + max(scales)) / 2:.2g}")
            yield (
                replace(members[0], id=owner, position=(x, y, *members[0].position[2:]), scale=scale),
                members,
            )
        else:
            yield from ((unit, []) for unit in members)


def _are_an_army(owner: str, units: list[Unit]) -> bool:
    numbered = tuple(unit.id for unit in units) == member_ids(owner, range(len(units)))
    own = dict.fromkeys(("id", "position", "heading", "scale"))
    alike = all(vars(unit) | own == vars(units[0]) | own for unit in units)
    return numbered and alike and 1 < len(units) <= MOST_IN_ARMY
