"""Converts the points of orders between the game's form and the stored one, and shows them as text.

Only this module knows how many coordinates a stored point has. A kind with exactly one point keeps it in the
order's own `point`, and any other keeps its points in the collection `points`.
"""

from collections.abc import Iterable, Sequence

from mathutils import Vector

from ...core.base.schema import Place
from ...core.scenario.order_kind import PointField
from ..protocols import OrderProperties, PointProperties

AXES = ("X", "Y")  # of a stored point

PointHolder = OrderProperties | PointProperties  # each has the property `point`


def point_at(location: Vector | Sequence[float]) -> Place:
    """Return the order's point for a location in the scene, such as the 3D cursor's."""
    return location[0], location[1]


def holders(order: OrderProperties, field: PointField) -> list[PointHolder]:
    """Return the property groups that hold the field's points."""
    return [order] if field.stored == "point" else list(order.points)


def read(order: OrderProperties, field: PointField) -> tuple[Place, ...]:
    return tuple(point_at(holder.point) for holder in holders(order, field))


def write(order: OrderProperties, field: PointField, index: int, point: Place) -> None:
    """Set one of the field's points. An index past the last adds a point, if the field has a list."""
    if field.stored == "point":
        order.point = point
    elif index < len(order.points):
        order.points[index].point = point
    else:
        order.points.add().point = point


def as_text(points: Iterable[Place]) -> str:
    """Return points as the order list shows them, such as "1, 2 > 7.5, 8"."""

    def coordinates(point: Place) -> str:
        style = ".3g" if max(map(abs, point)) < 999 else ".0f"
        return ", ".join(format(value, style) for value in point)

    return " > ".join(map(coordinates, points))
