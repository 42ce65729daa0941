"""What a user does in the game. None of it may change the scene."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.play import buttons

KEYS = ["SPACE", "SPACE", "RIGHT_ARROW", "LEFT_ARROW", "UP_ARROW", "DOWN_ARROW", "F", "H", "ONE", "TWO"]
SENTENCES = ["everyone go there", "workers chop wood", "attack", "select all", "stop", "xyzzy"]


def _aim(soak):
    """At a unit, at an object, or anywhere."""
    user, chance = soak.user, soak.chance
    shown = np.flatnonzero(user.preview.render_state.shown)
    points = [soak.any_object(quietly=True).matrix_world.translation]
    points += (
        [user.preview.render_state.position[chance.choice(shown)] + (0, 0, 0.8)] * 2 if len(shown) else []
    )
    return (chance.random() < 0.75 and soak.pixel_at(chance.choice(points))) or soak.any_pixel()


def _see_to_a_selection(soak):
    """Mostly, or few orders would be given."""
    user = soak.user
    if not user.selected and soak.chance.random() < 0.85:
        render_state = user.preview.render_state
        middles = render_state.position[render_state.shown][:60] + np.array([0, 0, 0.8])
        if pixels := list(filter(None, map(soak.pixel_at, middles))):
            yield from user.click(soak.chance.choice(pixels), times=soak.chance.choice([1, 2]))


def left_click(soak):
    chance = soak.chance
    modifier = chance.choice([{}, {}, {}, {"shift": True}, {"ctrl": True}])
    yield from soak.user.click(_aim(soak), times=chance.choice([1, 1, 2]), **modifier)


def right_click(soak):
    yield from _see_to_a_selection(soak)
    yield from soak.user.click(_aim(soak), "RIGHTMOUSE", shift=soak.chance.random() < 0.2)


def drag(soak):
    button = soak.chance.choice(["LEFTMOUSE", "LEFTMOUSE", "RIGHTMOUSE"])
    yield from soak.user.drag(soak.any_pixel(), soak.any_pixel(), button)


def key(soak):
    """Only the game's own, since Blender's would edit the scene."""
    of_buttons = [button.key for button in buttons.current(soak.user.running) if button.key != "NONE"]
    soak.tell(chosen := soak.chance.choice(KEYS + of_buttons))
    ctrl = chosen in ("ONE", "TWO") and soak.chance.random() < 0.5
    yield from soak.user.key(chosen, soak.any_pixel(), ctrl=ctrl)


def press_on_the_bar(soak):
    yield from _see_to_a_selection(soak)
    if places := soak.user.buttons():
        soak.tell(name := soak.chance.choice(sorted(places)))
        yield from soak.user.click(places[name])


def type_an_order(soak):
    pixel = soak.any_pixel()
    soak.tell(sentence := soak.chance.choice(SENTENCES))
    yield from soak.user.key("RET", pixel)
    yield from soak.user.type(sentence, pixel)
    yield from soak.user.key("RET", pixel)


def seek(soak):
    seconds = soak.chance.uniform(0, soak.user.world.time + 3)
    yield from soak.operate(bpy.ops.rts.seek, seconds=round(seconds, 1))
    if soak.chance.random() < 0.3:
        yield from soak.operate(bpy.ops.rts.take_over)
    if soak.chance.random() < 0.7:
        yield from soak.operate(bpy.ops.rts.pause)
