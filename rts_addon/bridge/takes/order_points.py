"""Converts the points of orders between the game's form and the stored one, and shows them as text.

A stored point is `point`, with X and Y, and a `height` that counts if `use_height` is set. A kind with
exactly one point keeps these in the order itself, and any other keeps its points in the collection `points`.
"""

from collections.abc import Iterable

from ...core.base.schema import Place
from ...core.scenario.order_kind import PointField
from ..blender.versions import set_quietly
from ..protocols import OrderProperties, PointProperties

AXES = ("X", "Y")  # of the property `point`

PointHolder = OrderProperties | PointProperties  # each has `point`, `use_height` and `height`


def holders(order: OrderProperties, field: PointField) -> list[PointHolder]:
    """Return the property groups that hold the field's points."""
    return [order] if field.stored == "point" else list(order.points)


def read(order: OrderProperties, field: PointField) -> tuple[Place, ...]:
    return tuple(
        (*holder.point, holder.height) if holder.use_height else tuple(holder.point)
        for holder in holders(order, field)
    )


def write(order: OrderProperties, field: PointField, index: int, point: Place) -> None:
    """Set one of the field's points. An index past the last adds a point, if the field has a list."""
    holder: PointHolder = order
    if field.stored == "points":
        holder = order.points[index] if index < len(order.points) else order.points.add()
    set_quietly(holder, point=point[:2], use_height=len(point) > 2)
    if len(point) > 2:
        set_quietly(holder, height=point[2])


def as_text(points: Iterable[Place]) -> str:
    """Return points as the order list shows them, such as "1, 2 > 7.5, 8"."""

    def coordinates(point: Place) -> str:
        style = ".3g" if max(map(abs, point)) < 999 else ".0f"
        return ", ".join(format(round(value, 2) + 0.0, style) for value in point)

    return " > ".join(map(coordinates, points))
