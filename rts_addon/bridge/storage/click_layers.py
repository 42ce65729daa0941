"""Resolves an object's click layer (Ignore, Pass or Block) from its own tag, its parents' and its role."""

from bpy.types import Object

from ...core.view.picking import Layer
from ..blender.hierarchy import ancestors, owner_of

LAYER_OF_ROLE = {
    "UNIT": Layer.BLOCK,
    "CARAVAN": Layer.BLOCK,
    "LANDSCAPE": Layer.BLOCK,
    "FACTORY": Layer.PASS,
    "STORE": Layer.PASS,
    "OBSTACLE": Layer.PASS,
    "BUILDING": Layer.PASS,
    "SPAWN_POINT": Layer.IGNORE,
    "AREA": Layer.IGNORE,
}


def click_layer(obj: Object) -> Layer:
    """The layer in effect: the user's choice, or else the default for the role of the object's owner."""
    owner = owner_of(obj)
    return chosen_layer(obj) or (LAYER_OF_ROLE[owner.rts.role] if owner else Layer.IGNORE)


def chosen_layer(obj: Object) -> Layer | None:
    """The layer set on the object, or else on its nearest ancestor up to its tagged owner, if any."""
    owner = owner_of(obj)
    for member in (obj, *ancestors(obj), *filter(None, [owner])):
        if (layer := own_layer(member)) or member == owner:
            return layer
    return None


def own_layer(obj: Object) -> Layer | None:
    """The layer set on this very object, or None if it goes by its role."""
    return (
        Layer[obj.rts.click_layer] if obj.is_property_set("rts") and obj.rts.click_layer != "ROLE" else None
    )
