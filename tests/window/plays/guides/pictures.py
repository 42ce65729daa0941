"""What the pictures in docs/pictures show. These are no tests: scripts/pictures.py runs them."""

from dataclasses import replace
from types import SimpleNamespace

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.play import order_markers

from tests.window import screen

TICKS_A_FRAME = 2


class Film:
    """Runs the game by the frame in place of the clock, so that a slow machine films it smoothly."""

    def __init__(self, user, pointer):
        self.user, self.pointer, self.frames, self.markers = user, np.array(pointer), 0, []
        user.running.paused, user.running.run_frame = False, lambda *_, **__: None
        bpy.context.preferences.filepaths.use_auto_save_temporary_files = False  # it would hide the proxies
        order_markers.time = SimpleNamespace(monotonic=lambda: user.world.time)

    def roll(self, frames):
        running = self.user.running
        for _ in range(frames):
            self.markers += [
                replace(new, born=self.user.world.time) for new in running.markers[len(self.markers) :]
            ]
            running.markers = self.markers[:]
            running.step(TICKS_A_FRAME)
            yield from self.user.wait()
            screen.save("{:03}_{}_{}".format(self.frames, *self.pixel))
            self.frames += 1

    @property
    def pixel(self):
        return tuple(self.pointer.round().astype(int).tolist())

    def glide(self, goal, frames):
        """`goal` gives a pixel, which may move."""
        start = self.pointer
        for share in np.linspace(0, 1, frames + 1)[1:]:
            self.pointer = start + (np.array(goal()) - start) * share**2 * (3 - 2 * share)
            self.user.send("MOUSEMOVE", "NOTHING", self.pixel)
            yield from self.roll(1)

    def click(self, goal, button="LEFTMOUSE"):
        yield from self.glide(goal, 8)
        yield from self.user.click(goal(), button)
        yield from self.roll(5)

    def box(self, units):
        def corner(end, margin):
            return end([self.user.pixel_of(unit) for unit in units], axis=0) + margin

        yield from self.glide(lambda: corner(np.min, -26), 6)
        self.user.send("LEFTMOUSE", "PRESS", self.pixel)
        yield from self.glide(lambda: corner(np.max, 26), 9)
        self.user.send("LEFTMOUSE", "RELEASE", self.pixel)
        yield from self.roll(3)


def fill_window(user):
    yield from user.operate(bpy.ops.screen.screen_full_area)
    space = user.area.spaces.active
    space.show_region_toolbar = space.show_region_tool_header = space.overlay.show_text = False
    yield from user.open_sidebar()


def open_demo(user, demo, page="PLAYING"):
    yield from fill_window(user)
    yield from user.operate(bpy.ops.rts.add_demo, demo=demo)
    settings = user.window.scene.rts
    settings.demo.show_hints = settings.overlays.readout = False
    yield from user.turn_to(page)


def activate(user, name):
    layer = user.window.view_layer
    for obj in list(layer.objects):
        obj.select_set(obj.name == name)
    layer.objects.active = bpy.data.objects[name]


def wind_to(user, seconds):
    yield from user.operate(bpy.ops.rts.play, paused=True)
    yield from user.operate(bpy.ops.rts.step, ticks=round(30 * seconds))


def polish(user):
    """Last, since it makes drawing slow without a graphics card."""
    bpy.context.preferences.system.viewport_aa = "FXAA"
    if user.window.scene.rts.demo.is_demo:
        yield from user.operate(bpy.ops.rts.game_look)


def caravan(user):
    yield from open_demo(user, "CARAVAN")
    user.area.spaces.active.region_3d.view_distance *= 0.86
    yield from wind_to(user, 7.2)
    yield from user.open_panel("Unit Inspector")
    yield from polish(user)
    film = Film(user, (420, 200))
    yield from film.box([max("Soldier.003", "Soldier.004", key=user.pixel_of)])
    yield from film.click(lambda: user.pixel_of("Raider"), "RIGHTMOUSE")
    yield from film.click(lambda: user.pixel_of("Worker.004"))
    yield from film.click(lambda: user.pixel(bpy.data.objects["Mineral"].location), "RIGHTMOUSE")
    yield from film.roll(10)
    yield from film.click(lambda: user.pixel_of("Healer"))
    yield from film.roll(21)


def battle(user):
    yield from open_demo(user, "BATTLE")
    user.area.spaces.active.region_3d.view_distance *= 0.8
    yield from user.open_panel("Detail")
    yield from wind_to(user, 7)
    yield from polish(user)
    yield from user.shot("battle")


def drill(user):
    yield from open_demo(user, "DRILL")
    overlays = user.window.scene.rts.overlays
    overlays.mesh = overlays.paths = True
    yield from user.open_panel("Movement")
    yield from user.look_at((-3, -6.5, 1), 23)
    yield from wind_to(user, 3.5)
    yield from polish(user)
    yield from user.shot("drill")


def audition(user):
    yield from open_demo(user, "CARAVAN", "ANIMATION")
    activate(user, "Ogre")
    yield from user.look_at((13.6, 3.6, 3.0), 12, tilt=70)
    yield from user.operate(bpy.ops.rts.audition, state="skill")
    yield from user.operate(bpy.ops.rts.step, ticks=18)
    yield from polish(user)
    yield from user.shot("audition")


def skirmish(user):
    yield from open_demo(user, "SKIRMISH")
    user.area.spaces.active.region_3d.view_distance *= 0.85
    yield from wind_to(user, 30)
    barracks = next(each for each in user.world.buildings if "barracks" in each.lower())
    yield from user.click(user.pixel_of(barracks))
    yield from polish(user)
    yield from user.shot("skirmish")


def proposals(user):
    yield from fill_window(user)
    yield from user.add_level()
    for obj in list(user.window.scene.objects):
        obj.property_unset("rts")
    yield from polish(user)
    yield from user.move((470, 330))
    with user.in_viewport():
        bpy.ops.rts.set_up_scene("INVOKE_DEFAULT", True)
    yield from user.sleep(1)
    yield from user.shot("proposals")


def inspector(user):
    yield from fill_window(user)
    yield from user.add_level()
    overlays = user.window.scene.rts.overlays
    overlays.unit, overlays.readout = True, False
    yield from user.look_at((-7, 4, 0), 30)
    yield from wind_to(user, 1.5)
    yield from user.click(user.pixel_of("Worker.001"))
    yield from user.open_panel("Unit Inspector")
    yield from polish(user)
    yield from user.shot("inspector")


def compare(user):
    yield from fill_window(user)
    yield from user.add_level()
    user.window.scene.rts.overlays.roles = False
    yield from user.operate(bpy.ops.rts.set_reference)
    bpy.data.objects["Soldier"].rts.unit_type.speed = 1.6
    bpy.data.objects["Worker"].rts.unit_type.capacity = 5
    yield from user.operate(bpy.ops.rts.compare)
    yield from user.look_at((8, 0, 0), 52, tilt=40)
    yield from user.close_panel("Orders")
    yield from user.open_panel("Compare")
    yield from polish(user)
    yield from user.shot("compare")


def strips(user):
    yield from fill_window(user)
    yield from user.add_level()
    yield from user.operate(bpy.ops.rts.bake, seconds=10)
    user.window.scene = user.window.scene.rts.takes[0].baked_scene
    user.window.scene.frame_set(120)
    body = next(obj for obj in user.window.scene.objects if obj.get("rts_unit") == "Worker")
    activate(user, next(obj.name for obj in body.children_recursive if obj.type == "ARMATURE"))
    area = user.area
    area.type = "NLA_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = True
    area.spaces.active.show_region_ui = False
    yield from user.wait(3)
    yield from user.click((700, 200), "HOME")
    yield from user.shot("strips")
