"""Typed orders, a recogniser's lines, and a gaze that jitters."""

import math
import random
import tempfile
import time

import bpy
from bl_ext.user_default.rts_preview.bridge.authoring.tagging import new_unit_type
from bl_ext.user_default.rts_preview.core import Move, Target, Use
from bl_ext.user_default.rts_preview.ui.hands_free import settings
from bl_ext.user_default.rts_preview.ui.hands_free.state import state_of
from bl_ext.user_default.rts_preview.ui.play import camera
from bl_ext.user_default.rts_preview.ui.voice import listening
from bl_ext.user_default.rts_preview.ui.voice.settings import VOICE

from tests.blender.support import making
from tests.recogniser import Speaker
from tests.window import screen

WORKERS = {"Worker", "Worker.001", "Worker.002"}
JITTER = 10  # pixels
_noise = random.Random(1)


def start_a_small_level(user):
    """Boxes, since a dwell needs a few frames a second, even from a busy machine that draws in software."""
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        making.ground()
        making.tag("STORE", making.box("Camp", -12, 5, size=(3, 3, 3)))
        making.tag("FACTORY", making.box("Bush", -3, 5, size=(1.5, 1.5, 1)), job="HARVEST")
        workers = [making.box("Worker", x) for x in (-13, -10.5, -8)]
        making.tag("UNIT", *workers).rts.unit_type.abilities.add().name = "teleport"
        others = making.box("Elder", -10, -5), making.box("Raider", 14, 8)
        for other in others:
            making.tag("UNIT", other).rts.unit_type = new_unit_type(other.name)
        others[0].rts.is_elder, others[1].rts.team = True, "red"
    yield from user.look_at((-6, -3, 0), 28)
    yield from user.operate(bpy.ops.rts.play)


def ground(user, x, y):
    return user.pixel(user.world.on_ground([(x, y)])[0])


def moved_to(user, point, within):
    order = user.preview.given[-1]
    return isinstance(order, Move) and math.dist(order.move, point) < within


def soon(condition, each_frame=lambda: None):
    limit = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < limit, "it never happened"
        each_frame()
        yield


def look(user, pixel):
    user.send("MOUSEMOVE", "NOTHING", [round(_noise.gauss(along, JITTER)) for along in pixel])


def dwell(user, pixel, done):
    yield from soon(done, lambda: look(user, pixel))


def stare(user, pixel, seconds):
    end = time.monotonic() + seconds
    yield from soon(lambda: time.monotonic() > end, lambda: look(user, pixel))


def listen(user):
    speaker = Speaker(tempfile.mkdtemp())
    VOICE.values().program = speaker.program
    yield from user.operate(bpy.ops.rts.listen)
    yield from soon(speaker.started_with)
    return speaker


def play_orders_are_typed_and_spoken(user):
    yield from start_a_small_level(user)
    yield from user.open_sidebar()
    yield from user.open_panel("RTS_PT_hands_free")
    state, here, objects = state_of(user.running), ground(user, -2, -3), len(bpy.data.objects)
    yield from user.key("RET", here)
    yield from user.type("workers go therx", here)
    yield from user.key("BACK_SPACE", here)
    yield from user.type("e", here)
    yield from user.shot("typing")
    assert not user.running.paused and not user.preview.given and len(bpy.data.objects) == objects
    yield from user.key("RET", here)
    assert user.selected == WORKERS and moved_to(user, (-2, -3), 0.2) and not state.line
    user.running.paused = True  # or they would walk in under the pointer
    for key in ("RET", "UP_ARROW", "RET"):
        yield from user.key(key, ground(user, -3, 1))
    assert moved_to(user, (-3, 1), 0.2)
    user.running.paused = False
    for key in ("RET", "ESC", "LEFT_ARROW"):
        yield from user.key(key, here)
    assert user.playing and user.running.paused and not state.line
    tick = user.world.tick
    yield from user.key("LEFT_ARROW", here)
    assert user.world.tick == tick - 1

    field = yield from user.find("rts_order")
    yield from user.move(here := ground(user, -4, -9))
    yield from user.sleep(0.6)
    yield from user.wait()
    sidebar = user.region("UI")
    yield from user.move((sidebar.x - 20, here[1]))
    yield from user.click(field)
    yield from user.type("elder go there", field)
    yield from user.key("RET", field)
    assert user.selected == {"Elder"} and moved_to(user, (-4, -9), 0.2)

    speaker = yield from listen(user)
    yield from user.shot("voice_loading")
    speaker.say("!ready")
    yield from user.move(ground(user, -15, -7))
    yield from user.sleep(1)
    speaker.say("!busy")
    yield from soon(lambda: listening.status() == "Recognising")
    yield from user.move(here)  # the eyes have moved on by the time that the words come
    speaker.say("Go there.")
    yield from soon(lambda: moved_to(user, (-15, -7), 0.2))
    speaker.say("Attack the dragon.")
    speaker.say("!ready")
    yield from soon(lambda: state.reply.refused and listening.status() == "Listening")
    yield from user.shot("voice_refused")
    yield from user.key("ESC")
    yield from soon(lambda: not speaker.is_heard())

    yield from user.operate(bpy.ops.rts.play)
    speaker = yield from listen(user)
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from soon(lambda: not speaker.is_heard())


def play_the_gaze_selects_and_orders(user):
    settings.GAZE.values().use = True
    yield from start_a_small_level(user)
    state, given, fixed = state_of(user.running), user.preview.given, user.buttons()
    yield from dwell(user, fixed["gaze:pause"], lambda: user.running.paused)

    for name in ("Worker", "Elder", "Worker.002", "Elder"):  # passing glances
        yield from stare(user, user.pixel_of(name), 0.25)
    assert not user.selected
    worker = user.pixel_of("Worker.002")
    yield from dwell(user, worker, lambda: state.gaze.id == "Worker.002" and state.gaze.progress > 0.4)
    screen.save("gaze_ring")
    yield from dwell(user, worker, lambda: user.selected)
    assert user.selected == {"Worker.002"}
    yield from dwell(user, fixed["gaze:add"], lambda: state.adding)
    yield from dwell(user, user.pixel_of("Worker"), lambda: len(user.selected) > 1)
    assert user.selected == {"Worker", "Worker.002"}
    yield from dwell(user, fixed["gaze:add"], lambda: not state.adding)
    yield from dwell(user, fixed["gaze:alike"], lambda: len(user.selected) > 2)
    assert user.selected == WORKERS and not given
    assert {name: user.buttons()[name] for name in fixed} == fixed

    yield from dwell(user, ground(user, -1, -2), lambda: given)
    yield from stare(user, ground(user, -1, -2), 1.2)
    assert len(given) == 1 and moved_to(user, (-1, -2), 1.5)
    bush = next(site for site in user.world.sites.factories.values() if site.spec.job == "harvest")
    yield from dwell(user, ground(user, *bush.spec.position), lambda: len(given) == 2)
    assert isinstance(given[-1], Target) and given[-1].target == bush.id
    yield from dwell(user, user.buttons()["ability:teleport"], lambda: user.running.armed != "select")
    yield from dwell(user, ground(user, -3, -1), lambda: len(given) == 3)
    assert isinstance(given[-1], Use) and math.dist(given[-1].at, (-3, -1)) < 1.5

    yield from dwell(user, fixed["gaze:rest"], lambda: state.dwell.resting)
    yield from stare(user, ground(user, 0, -4), 1.5)
    assert len(given) == 3
    with user.in_viewport():
        bpy.ops.rts.command(text="go there")
    assert moved_to(user, (0, -4), 1.5) and math.dist(ground(user, *given[-1].move), state.gaze.point) < 2
    screen.save("gaze_resting")
    yield from dwell(user, fixed["gaze:rest"], lambda: not state.dwell.resting)
    yield from dwell(user, fixed["gaze:order"], lambda: state.ordering)
    yield from dwell(user, user.pixel_of("Elder"), lambda: not state.ordering)
    assert given[-1].target == "Elder" and user.selected == WORKERS

    yield from user.look_at((14, 8, 0), 16)
    yield from dwell(user, user.pixel_of("Raider"), lambda: len(given) == 6)
    assert given[-1].target == "Raider" and user.selected == WORKERS
    camera.SECTION.values().use = True
    view, region = user.area.spaces.active.region_3d, user.region()
    edge = region.x + region.width - 14, region.y + 220
    yield from dwell(user, edge, lambda: view.view_location.x > 15)
    yield from stare(user, edge, 1.2)
    yield from dwell(user, fixed["gaze:deselect"], lambda: not user.selected)
    assert len(given) == 6
