"""RTS Preview. Blender is imported only on registering, so that `core` works without it."""


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
