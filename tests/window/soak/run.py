"""Takes random steps, and after each sees that nothing has gone wrong."""

import os
import random
import time
from functools import partialmethod

import bpy
from bl_ext.user_default.rts_preview.core.view.frame_pacing import LONGEST_FRAME, FramePacer
from bl_ext.user_default.rts_preview.ui.common.pages import PAGE_ITEMS
from bl_ext.user_default.rts_preview.ui.common.viewport import Viewport
from bl_ext.user_default.rts_preview.ui.controls import modal_operator
from bl_ext.user_default.rts_preview.ui.play import (
    base_session,
    camera,
    control_groups,
    game_session,
    session,
)
from bl_ext.user_default.rts_preview.ui.play.mouse import pointer
from bpy_extras.view3d_utils import location_3d_to_region_2d

from tests.blender.support.making import select
from tests.snapshot import handlers
from tests.window.soak import commands, edits
from tests.window.soak.ledger import Ledger, authored_objects


class StepClock:
    """The game's time goes by steps, so that a seed plays alike on a quick machine and on a slow one."""

    def __init__(self):
        self._now = float(round(time.monotonic()) + 10**6)
        base_session.time = game_session.time = pointer.time = control_groups.time = self
        FramePacer.__init__ = partialmethod(FramePacer.__init__, clock=self.monotonic)

    def monotonic(self):
        return self._now

    def advance(self):
        """By the longest frame. Waits until a running game has played it."""
        self._now += LONGEST_FRAME
        for _ in range(600):
            running, game = session.current, session.game()
            if not running or (running._clock == self._now and not (game and game.seek_target is not None)):
                return
            yield
        raise AssertionError("the game no longer runs")


class Soak:
    def __init__(self, user, seed):
        self.user, self.seed, self.chance = user, seed, random.Random(seed)
        self.ledger, self.steps, self.plays = Ledger(), 0, 0
        self.selection = set()  # as it was at Play, and so should be after Stop
        self.orders = set()  # that the game took, which shows that the clicks do something
        self.objects_at_first = len(self.objects())
        self._handlers, self._clock = handlers(), StepClock()

    def run(self, steps):
        yield from self.operate(bpy.ops.ed.undo_push, message="Authored")
        for self.steps in range(1, steps + 1):
            yield from self._clock.advance()
            bpy.context.window_manager.rts.page = PAGE_ITEMS[self.steps % len(PAGE_ITEMS)][0]
            in_a_game = session.game()
            weights = ALWAYS | (IN_A_GAME if in_a_game else IN_AN_AUDITION if self.user.playing else STOPPED)
            (step,) = self.chance.choices(list(weights), list(weights.values()))
            print(
                f"seed {self.seed}, step {self.steps}, {'playing' if self.user.playing else 'stopped'}:",
                step.__name__,
                flush=True,
            )
            was_playing = self.user.playing
            yield from step(self)
            assert not session.last_error, session.last_error
            self.orders.update(self.user.preview.given if session.game() else ())
            if not self.user.playing and (was_playing or step in (undo, redo, revert)):
                yield from self.check()
        yield from self.operate(bpy.ops.rts.stop)
        yield from self.check()

    def check(self):
        yield from self.user.wait()
        assert not (faults := self.ledger.faults()), "\n".join(faults)
        assert (
            not self.user.window.modal_operators
            and not modal_operator._timers
            and handlers() == self._handlers
        )

    def tell(self, detail):
        print("   ", detail, flush=True)

    def operate(self, operator, **arguments):
        """A button may be grey, and an operator may refuse with a reason."""
        self.tell(f"{operator.idname_py()} {arguments}")
        with self.user.in_viewport():
            try:
                operator("EXEC_DEFAULT", True, **arguments)
            except RuntimeError as refusal:
                assert "Traceback" not in str(refusal), refusal
        yield from self.user.wait()
        self.leave_a_bake()

    def leave_a_bake(self):
        if level := self.user.window.scene.rts.baked_from:
            self.user.window.scene = level

    def objects(self, role=None):
        """Those to edit. What others depend on, such as the ground, stays as it is."""
        found = (obj for obj in authored_objects() if not obj.parent and "fixed" not in obj)
        found = (obj for obj in found if obj.rts.role != "LANDSCAPE")
        return sorted((obj for obj in found if role in (None, obj.rts.role)), key=lambda obj: obj.name)

    def any_object(self, role=None, quietly=False):
        obj = self.chance.choice(self.objects(role))
        if not quietly:
            self.tell(f"{obj.name}, {obj.rts.role}")
        return obj

    def select(self, *objects):
        with self.user.in_viewport():
            select(*objects)

    def any_pixel(self):
        region = self.user.region()
        while True:
            pixel = (
                region.x + self.chance.randrange(region.width),
                region.y + self.chance.randrange(region.height),
            )
            if self._is_on_the_scene(pixel):
                return pixel

    def pixel_at(self, point):
        """None if it is out of view."""
        region = self.user.region()
        in_front = location_3d_to_region_2d(region, region.data, tuple(point))
        return pixel if in_front and self._is_on_the_scene(pixel := self.user.pixel(point)) else None

    def _is_on_the_scene(self, pixel):
        return Viewport(self.user.area, self.user.region()).has_scene_at(pixel, bpy.context.preferences)


def _selected():
    return {obj.name for obj in bpy.context.view_layer.objects.selected}


def play(soak):
    soak.selection = _selected()
    yield from soak.operate(bpy.ops.rts.play, replay=soak.chance.random() < 0.5)
    assert soak.user.playing
    soak.plays += 1


def audition(soak):
    soak.select(soak.any_object("UNIT"))
    soak.selection = _selected()
    yield from soak.operate(bpy.ops.rts.audition, state=soak.chance.choice(["idle", "walk"]))


def stop(soak):
    while soak.user.playing:  # the first may only cancel what is armed
        yield from soak.user.key("ESC", soak.any_pixel())
    assert _selected() == soak.selection, (_selected(), soak.selection)


def undo(soak):
    for _ in range(soak.chance.choice([1, 1, 3])):
        if soak.ledger.edits:  # or the level itself would go
            yield from soak.user.key("Z", soak.any_pixel(), ctrl=True)
            soak.leave_a_bake()


def redo(soak):
    yield from soak.user.key("Z", soak.any_pixel(), ctrl=True, shift=True)
    soak.leave_a_bake()


def save(soak):
    yield from soak.operate(bpy.ops.wm.save_as_mainfile, filepath=os.environ["TMPDIR"] + "/soak.blend")


def revert(soak):
    if bpy.data.filepath:
        bpy.ops.wm.revert_mainfile()
        yield from soak.user.wait(4)


def change_takes(soak):
    rts = bpy.ops.rts
    yield from soak.operate(soak.chance.choice([rts.new_take, rts.duplicate_take, rts.remove_take]))


def click_while_stopped(soak):
    yield from soak.user.click(soak.any_pixel())


def look_elsewhere(soak):
    chance = soak.chance
    camera.SECTION.values().use = chance.random() < 0.3
    yield from soak.user.look_at((chance.uniform(-5, 5), chance.uniform(-5, 5), 0), chance.uniform(15, 60))


def scroll_the_sidebar(soak):
    """All its panels are open, so each is drawn sooner or later."""
    yield from soak.user.scroll_sidebar(soak.chance.choice(["HOME", "PAGE_DOWN"]))


ALWAYS = {
    edits.change_a_setting: 10,
    edits.move: 3,
    edits.duplicate: 2,
    edits.delete: 2,
    edits.rename: 2,
    edits.tag: 2,
    edits.spawn: 2,
    edits.bake: 0.5,
    undo: 2,
    redo: 1,
    save: 1,
    revert: 0.3,
    change_takes: 1,
    look_elsewhere: 2,
    scroll_the_sidebar: 1,
}
STOPPED = {play: 16, edits.set_up: 0.5, audition: 1, click_while_stopped: 2, undo: 4, redo: 3}
IN_AN_AUDITION = {stop: 10}
IN_A_GAME = {
    commands.left_click: 12,
    commands.right_click: 14,
    commands.drag: 12,
    commands.key: 12,
    commands.press_on_the_bar: 6,
    commands.type_an_order: 2,
    commands.seek: 5,
    stop: 6,
}
