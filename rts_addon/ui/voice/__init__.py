"""Spoken orders, as an input method of hands-free control.

They need an outside program, so the zip for the extensions platform leaves this folder out. Only
`ui/__init__.py` may import it.
"""

from ..common.registration import register_classes, unregister_classes
from ..hands_free.input_methods import INPUT_METHODS, InputMethod
from . import controls, listening
from .settings import VOICE

SECTION = VOICE
_CLASSES = (controls.RTS_OT_listen,)
_METHOD = InputMethod(
    action="listen",
    toggle=listening.toggle,
    run_frame=listening.run_frame,
    status=listening.status,
    banner=controls.banner,
    draw_switch=controls.draw_switch,
    draw_notes=controls.draw_notes,
    gaze_button=controls.gaze_button,
)


def register() -> None:
    register_classes(_CLASSES)
    INPUT_METHODS.append(_METHOD)


def unregister() -> None:
    listening.stop()
    INPUT_METHODS.remove(_METHOD)
    unregister_classes(_CLASSES)
