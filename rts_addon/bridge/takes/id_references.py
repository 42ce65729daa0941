"""Converts between the ids of a game and the references that orders, triggers and rally points store.

A reference points at an object, so that it follows a rename. What comes into play later has no object, but
its id is made from that of its source, and so the reference points at that:

| Id | `obj` | `placed` | `typed` | `members` |
|---|---|---|---|---|
| `Pikes#3`, of an army, a scatterer, a building or a spawn point | Pikes | | | 3 |
| `Barracks:2`, which workers place | its building type | 2 | | |
| `Barracks:2#0`, which that one trains | its building type | 2 | | 0 |
| `wave#5`, of an order that gives the name `wave` | | | wave | 5 |

A spawn that gives no name calls its units after their unit type. The reference then points at that too.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from bpy.types import Object, Scene

from ...core.base.spelling import NameIndex
from ...core.scenario.buildings import PLACED_ID, placed_type
from ...core.scenario.order_kind import NewIdField
from ...core.scenario.orders import ORDER_KINDS
from ..blender.hierarchy import is_model, role_of
from ..blender.members import Members, as_runs, from_runs, member_ids, named, references, split_id
from ..blender.versions import set_quietly
from ..protocols import OrderProperties, ReferenceProperties
from ..storage.rule_names import trigger_orders, unit_types_in
from .record_names import RecordNames

SOURCE_ROLES = ("BUILDING", "SPAWN_POINT")  # units come from these during play
TARGETS = ("units", "factories", "buildings")  # the sections of a level at which an order can be aimed


class IdReference(NamedTuple):
    """The values of a stored reference."""

    obj: Object | None
    members: str = ""
    placed: int = 0
    typed: str = ""

    def store(self, reference: ReferenceProperties) -> None:
        """Write it into a stored reference. The caller notes the edit."""
        scene, unit_type = reference.id_data, None
        if self.typed and isinstance(scene, Scene):
            named_after = next((each for each in unit_types_in(scene) if each.name_full == self.typed), None)
            if named_after and self.typed not in given_ids(scene):
                unit_type = named_after
        values = {key: value or None for key, value in self._asdict().items()}
        set_quietly(reference, **values, unit_type=unit_type)
        reference.name = self.obj.name_full if self.obj else self.typed


def all_orders(scene: Scene) -> Iterator[OrderProperties]:
    """Yield the orders of the scene's takes, and those of its triggers."""
    yield from (order for take in scene.rts.takes for order in take.orders)
    yield from trigger_orders(scene)


def given_ids(scene: Scene) -> set[str]:
    """Return the names that the scene's orders give to the units and the buildings that they create."""
    creating = {kind.identifier for kind in ORDER_KINDS if kind.fields_of(NewIdField)}
    return {order.id.strip() for order in all_orders(scene) if order.kind in creating} - {""}


def references_to(names: Iterable[str], object_of: Mapping[str, Any], members: Members) -> list[IdReference]:
    """Convert ids to references, in their order. `object_of` has only the ids that have an object."""
    is_a_model = cache(is_model)  # since an army's members share one object

    def source_of(name: str) -> tuple[bool, str]:
        if name in object_of and not is_a_model(object_of[name]):
            return True, ""
        owner, number = split_id(name)
        return False, owner if number.isdecimal() else ""

    found = []
    for (has_object, source), group in groupby(names, source_of):
        if has_object:
            found += [IdReference(*each) for each in references(group, object_of, members)]
        elif source:
            runs = as_runs(int(split_id(name)[1]) for name in group)
            whole = _whole(source, object_of)
            if whole.obj and role_of(whole.obj) not in SOURCE_ROLES and source not in members:
                whole = IdReference(None, typed=source)  # it only shares its name with that object
            found.append(whole._replace(members=runs))
        else:
            found += [_whole(name, object_of) for name in group]
    return found


def reference_to(name: str, object_of: Mapping[str, Any], members: Members) -> IdReference:
    """Convert one id. Of an army or a scatterer with a single member, it stays that member's."""
    owner, number = split_id(name)
    if name in object_of and name in members.get(owner, ()):
        return IdReference(object_of[name], number)
    return references_to([name], object_of, members)[0]


def _has_object(name: str, object_of: Mapping[str, Any]) -> bool:
    """A model is no entity, though a unit type and its nameless spawns may be called after it."""
    return name in object_of and not is_model(object_of[name])


def _whole(name: str, object_of: Mapping[str, Any]) -> IdReference:
    if _has_object(name, object_of):
        return IdReference(object_of[name])
    if (kind := placed_type(name) or "") in object_of:
        return IdReference(object_of[kind], placed=int(name.rpartition(":")[2]))
    return IdReference(None, typed=name)


def name_of(reference: ReferenceProperties) -> str:
    """Return the present name of a reference's object, or else the name that it has kept or been given."""
    block = reference.obj or reference.unit_type
    return block.name if block else reference.typed.strip() or reference.name


def comes_into_play(reference: ReferenceProperties) -> bool:
    """Whether it means something that has no object, since it is spawned, trained or placed."""
    if not reference.obj:
        return bool(reference.typed.strip())
    return role_of(reference.obj) in SOURCE_ROLES and bool(reference.members or reference.placed)


@dataclass(frozen=True)
class SceneIds:
    """Resolves stored references to the ids and the names of types that a scenario has."""

    names: RecordNames
    members: Members
    known: Callable[[str], Collection[str]]  # gives the names in a section of the level
    removed: Collection[str] = ()  # the names of what was deleted during the take, and still plays in it

    def all(self, stored: Iterable[ReferenceProperties], *sections: str) -> tuple[str, ...]:
        """Return the ids that these references mean, less those that are in none of the level's sections."""
        among = list(map(self.known, sections))
        found: list[str] = []
        for reference in stored:
            if not (owner := self._owner(reference)):
                continue
            if not comes_into_play(reference):
                ids = named(owner, reference.members, self.members)
                found += [name for name in ids if any(name in each for each in among)]
            elif not reference.obj or self._is_known(
                reference.obj, "building_types", "buildings", "spawn_points"
            ):
                runs = from_runs(reference.members)
                found += [name for run in runs for name in member_ids(owner, run)] if runs else [owner]
        return tuple(found)

    def one(self, reference: ReferenceProperties, *sections: str) -> str | None:
        return next(iter(self.all([reference], *sections)), None)

    def group(self, reference: ReferenceProperties) -> str | None:
        """Return the id of one unit or building, or the name that all units of one source begin with."""
        sections = "units", "buildings", "spawn_points"
        first = self.one(reference, *sections)
        return first and (first if reference.members else self._owner(reference))

    def groups(self, stored: Iterable[ReferenceProperties]) -> tuple[str, ...]:
        """Like `all` for units, but one that means a whole army or source gives that group's name."""
        found = (self.all([each], "units") if each.members else [self.group(each)] for each in stored)
        return tuple(name for names in found for name in names if name)

    def type_name(self, table: str, chosen: Any, name: str) -> str | None:
        """Return the name of a chosen unit type or building type, or of the one that `name` spells."""
        known = self.known(table)
        if not chosen:
            name = NameIndex(known).resolve(name)
        else:
            name = (
                self.names.type_name(chosen, None) if table == "unit_types" else self.names.object_id(chosen)
            )
        return name if name in known else None

    def _is_known(self, obj: Object, *sections: str) -> bool:
        return any(self.names.id_by_uid.get(obj.session_uid) in self.known(each) for each in sections)

    def _owner(self, reference: ReferenceProperties) -> str:
        if reference.unit_type and not reference.obj:
            return self.names.type_name(reference.unit_type, None)
        if not reference.obj:
            return reference.typed.strip() or (str(reference.name) if reference.name in self.removed else "")
        owner = self.names.id_by_uid.get(reference.obj.session_uid, "")
        is_placed = reference.placed and owner in self.known("building_types")
        return PLACED_ID.format(owner, reference.placed) if is_placed else owner
