"""Which click layer an object is on."""

from typing import Any

from ..core.picking import Layer
from .hierarchy import ancestors, owner_of

LAYER_OF_ROLE = {
    "UNIT": Layer.BLOCK,
    "CARAVAN": Layer.BLOCK,
    "LANDSCAPE": Layer.BLOCK,
    "FACTORY": Layer.PASS,
    "STORE": Layer.PASS,
    "OBSTACLE": Layer.PASS,
}


def click_layer(obj: Any) -> Layer:
    """Its own choice, or the nearest one above it, or the default of the role that it belongs to."""
    owner = owner_of(obj)
    for member in (obj, *ancestors(obj), *filter(None, [owner])):
        if member.is_property_set("rts") and member.rts.click_layer != "ROLE":
            return Layer[member.rts.click_layer]
        if member == owner:
            return LAYER_OF_ROLE[owner.rts.role]
    return Layer.IGNORE
