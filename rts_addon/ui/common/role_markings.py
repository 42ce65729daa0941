"""What the authoring overlay draws for a tagged object, and for buildings, spawn points and areas."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bpy.types import Object

from ...bridge.blender.hierarchy import is_model
from ...bridge.geometry.areas import area_of
from ...bridge.rig.size import yaw_of
from ...bridge.scene.scene_scan import SceneScan, team_of
from ...core.base.arrays import Floats
from ...core.base.schema import Place, Point
from ...core.navigation.geometry.level import Medium, Obstacle


@dataclass(frozen=True)
class RoleMarking:
    """What the authoring overlay draws for one tagged object: its outline, label and route."""

    uid: int
    role: str
    label: str
    height: float  # of its foot
    shape: Obstacle | None
    position: Point
    team: str = ""
    heading: float | None = None
    route: tuple[Place, ...] | None = None
    body: tuple[float, float, Medium] | None = None  # a unit's radius and height, and what it moves on
    army: Floats | None = field(default=None, compare=False)  # [count, 3]: where its members will stand
    member: tuple[int, str] | None = (
        None  # of a scattered entity: its scatterer's session_uid, and its number
    )
    rally: Place | None = None  # where its new units go


def skirmish_markings(scan: SceneScan) -> Iterator[RoleMarking]:
    """Yield the markings of the buildings, the building types that show, the spawn points and the areas."""
    for obj in (*scan.with_role("BUILDING"), *filter(scan.visibility.shows, scan.building_types)):
        shape, base = scan.building_shape(obj), scan.building_span(obj)[0]
        label, team = ("Building Type", "") if is_model(obj) else ("Building", team_of(obj))
        position, rally = (shape.position[0], shape.position[1]), None if is_model(obj) else _rally(obj)
        yield RoleMarking(obj.session_uid, "BUILDING", label, base, shape, position, team, rally=rally)
    for obj in filter(scan.visibility.shows, scan.with_role("SPAWN_POINT")):
        tag, (x, y, z) = obj.rts, obj.matrix_world.translation
        label = f"Spawns {tag.unit_type.name} x{tag.count}" if tag.waves and tag.unit_type else "Spawn Point"
        ring, heading = Obstacle((x, y), radius=scan.unit_height / 2), yaw_of(obj.matrix_world)
        yield RoleMarking(
            obj.session_uid, "SPAWN_POINT", label, z, ring, (x, y), team_of(obj), heading, rally=_rally(obj)
        )
    for obj in filter(scan.visibility.shows, scan.with_role("AREA")):
        area = area_of(obj, has_floors=True)
        x, y, z = (*area.position, obj.matrix_world.translation.z)[:3]
        shape = Obstacle((x, y), None if area.size else area.radius, area.size, angle=area.angle)
        yield RoleMarking(obj.session_uid, "AREA", f"Area {obj.name}", z, shape, (x, y))


def _rally(obj: Object) -> Place | None:
    if target := obj.rts.rally_target.obj:
        return target.matrix_world.translation[:]
    return tuple(obj.rts.rally) if obj.rts.use_rally else None
