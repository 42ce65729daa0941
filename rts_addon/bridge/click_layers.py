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
    """What the user has chosen, or the default of the role that it belongs to."""
    owner = owner_of(obj)
    return chosen_layer(obj) or (LAYER_OF_ROLE[owner.rts.role] if owner else Layer.IGNORE)


def chosen_layer(obj: Any) -> Layer | None:
    """Its own choice, or the nearest one above it within what it belongs to."""
    owner = owner_of(obj)
    for member in (obj, *ancestors(obj), *filter(None, [owner])):
        if (layer := own_layer(member)) or member == owner:
            return layer
    return None


def own_layer(obj: Any) -> Layer | None:
    return (
        Layer[obj.rts.click_layer] if obj.is_property_set("rts") and obj.rts.click_layer != "ROLE" else None
    )
