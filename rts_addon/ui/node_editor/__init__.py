"""The state machines in Blender's Node Editor: its nodes, its sidebar, and its lighting during play."""

from ...bridge.graph.shelving import shelve_graphs
from ...bridge.graph.sync import note_node_types
from ..common.registration import register_classes, unregister_classes
from . import graph_view, lighting, node_types, operators, panels

_CLASSES = (*node_types.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    register_classes(_CLASSES)
    note_node_types(are_registered=True)
    panels.add_to_menus()
    lighting.handlers.add()


def unregister() -> None:
    lighting.handlers.remove()
    graph_view.forget()
    panels.remove_from_menus()
    note_node_types(are_registered=False)
    shelve_graphs()
    unregister_classes(_CLASSES)
