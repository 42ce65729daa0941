"""RTS Preview. Blender is imported only on registering, so that `core` works without it."""


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()


def glTF2ExportUserExtension() -> object:
    """The glTF exporter looks for this name in every add-on, and calls it once for each export."""
    from .bridge.baking.gltf import ExportExtension

    return ExportExtension()
