"""A simulated user. Whatever takes time is a generator, to be run with `yield from`."""

import math
import time
from contextlib import contextmanager

import bpy
from bl_ext.user_default.rts_preview.ui.common.viewport import Viewport
from bl_ext.user_default.rts_preview.ui.play import bar_layout, session
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

from tests.practice_level import add_practice_level
from tests.window import screen, sidebar


class User:
    expected_tracebacks = 0

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def region(self, kind="WINDOW"):
        return next(region for region in self.area.regions if region.type == kind)

    @property
    def playing(self):
        return session.current is not None

    @property
    def preview(self):
        return session.current.preview

    @property
    def world(self):
        return self.preview.world

    @property
    def selected(self):
        return set(self.preview.selected_ids)

    @contextmanager
    def in_viewport(self):
        with bpy.context.temp_override(window=self.window, area=self.area, region=self.region()):
            yield

    def operate(self, operator, **arguments):
        """As its button would, with an undo step."""
        with self.in_viewport():
            assert operator("EXEC_DEFAULT", True, **arguments) == {"FINISHED"}
        yield from self.wait()

    def wait(self, redraws=2):
        for _ in range(redraws):
            yield

    def until(self, condition, what, game_seconds=60):
        """Lets the game run in real time. The limit is in game time, so a slow machine only takes longer."""
        limit, paused_for = self.world.time + game_seconds, 0
        while not condition():
            assert self.world.time < limit, f"never happened: {what}"
            paused_for = paused_for + 1 if session.current and session.current.paused else 0
            assert paused_for < 600, f"paused while waiting for: {what}"
            yield

    def sleep(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            yield

    def look_at(self, point, distance, tilt=50):
        view = self.area.spaces.active.region_3d
        view.view_perspective, view.view_location, view.view_distance = "PERSP", point, distance
        view.view_rotation = Euler((math.radians(tilt), 0, 0)).to_quaternion()
        yield from self.wait()

    def view(self):
        space = self.area.spaces.active
        view = space.region_3d
        numbers = (*view.view_location, *view.view_rotation, view.view_distance, space.lens, space.clip_start)
        return view.view_perspective, [round(number, 3) for number in numbers]

    def open_sidebar(self):
        sidebar.panels()
        self.area.spaces.active.show_region_ui = True
        yield from self.sleep(0.3)
        region = self.region("UI")
        for y in range(region.y + region.height - 100, region.y, -25):
            if region.active_panel_category == "RTS":
                return
            yield from self.click((region.x + region.width - 10, y))
        raise AssertionError("the sidebar has no RTS tab")

    def turn_to(self, page):
        """Shows a page of the sidebar. The test of the pages clicks their buttons."""
        bpy.context.window_manager.rts.page = page
        self.region("UI").tag_redraw()
        yield from self.sleep(0.3)

    def find(self, name, **arguments):
        """Scrolls the sidebar to a button, such as "rts.play", or to a field, by the end of its path."""
        seen = []
        for page in ("HERE", "HOME", *["PAGE_DOWN"] * 8):
            if page != "HERE":
                yield from self.scroll_sidebar(page)
            controls = yield from sidebar.sweep(self)
            if match := next((control for control in controls if control.matches(name, arguments)), None):
                return match.middle
            if page == "PAGE_DOWN" and [c.pixels for c in controls] == [c.pixels for c in seen[-1]]:
                break
            seen.append(controls)
        shown = "\n".join(dict.fromkeys(control.text for controls in seen for control in controls))
        raise AssertionError(f"the sidebar shows no {name} {arguments or ''}, only:\n{shown}")

    def scroll_sidebar(self, page):
        region = self.region("UI")
        margin = region.x + 12, region.y + region.height - 30
        yield from self.move(margin)
        for _ in range(100 if page == "HOME" else 12):
            self.send("WHEELUPMOUSE" if page == "HOME" else "WHEELDOWNMOUSE", "PRESS", margin)
        yield from self.wait()

    def push(self, name, **arguments):
        """Clicks what `find` finds."""
        yield from self.click((yield from self.find(name, **arguments)))

    def fill_in(self, name, text):
        """Types into a field of the sidebar."""
        field = yield from self.find(name)
        yield from self.click(field)
        yield from self.type(text, field)
        yield from self.key("RET", field)

    def open_panel(self, label, wanted=True):
        """Turns to its page, and clicks the headers if need be. Returns the place of a presets button."""
        panels = sidebar.panels()
        named = [name for name, panel in panels.items() if label in (name, panel.bl_label)]
        assert len(named) == 1, f"{label} names these panels: {named}"
        pages = panels[named[0]].pages
        if pages and bpy.context.window_manager.rts.page not in pages:
            yield from self.turn_to(pages[0])
        if parent := getattr(panels[named[0]], "bl_parent_id", ""):
            yield from self.open_panel(parent)
        _, y = yield from self.find(f"panel {named[0]}")
        if sidebar.is_open(named[0]) != wanted:
            yield from self.click((self.region("UI").x + 90, y))
            yield from self.sleep(0.4)  # the panels slide
            _, y = yield from self.find(f"panel {named[0]}")
            assert sidebar.is_open(named[0]) == wanted
        return self.region("UI").x + self.region("UI").width - 64, y

    def close_panel(self, label):
        yield from self.open_panel(label, wanted=False)

    def add_level(self):
        with self.in_viewport():
            add_practice_level(self.window)
        yield from self.look_at((3, -2, 0), 54, tilt=46)
        yield from self.operate(bpy.ops.ed.undo_push, message="Add Level")

    def play_demo(self, add=True, replay=False):
        if add:
            yield from self.add_level()
        yield from self.open_sidebar()
        yield from self.operate(bpy.ops.rts.play, replay=replay)

    def pixel(self, point):
        region = self.region()
        x, y = location_3d_to_region_2d(region, region.data, Vector(point))
        return round(region.x + x), round(region.y + y)

    def pixel_of(self, unit, share=0.5):
        row = self.world.units.row[unit]
        return self.pixel(
            self.preview.render_state.position[row] + (0, 0, share * self.preview.proxies.height[row])
        )

    @property
    def running(self):
        return session.current

    def buttons(self):
        """The middle of each button on the bar, by identifier."""
        region = self.region()
        rectangles = bar_layout.rectangles(session.current, Viewport(self.area, region))
        return {
            name: (region.x + box.centre[0], region.y + box.centre[1]) for name, box in rectangles.items()
        }

    def press(self, identifier, **more):
        yield from self.click(self.buttons()[identifier], **more)

    def send(self, kind, value, pixel, **modifiers):
        self.window.event_simulate(kind, value, x=pixel[0], y=pixel[1], **modifiers)

    def move(self, pixel, **modifiers):
        for _ in range(2):  # one move leaves a button, and the next enters another
            self.send("MOUSEMOVE", "NOTHING", pixel, **modifiers)
        yield

    def click(self, pixel, button="LEFTMOUSE", times=1, **modifiers):
        yield from self.move(pixel)
        for value in ("PRESS", "RELEASE") * times:
            self.send(button, value, pixel, **modifiers)
        yield from self.wait()

    def drag(self, start, end, button="LEFTMOUSE", shot=None, **modifiers):
        yield from self.move(start)
        self.send(button, "PRESS", start, **modifiers)
        yield from self.move(((start[0] + end[0]) // 2, (start[1] + end[1]) // 2), **modifiers)
        yield from self.move(end, **modifiers)
        if shot:
            yield from self.shot(shot)
        self.send(button, "RELEASE", end, **modifiers)
        yield from self.wait()

    def box(self, units, **more):
        xs, ys = zip(*map(self.pixel_of, units), strict=True)
        yield from self.drag((min(xs) - 8, min(ys) - 8), (max(xs) + 8, max(ys) + 8), **more)

    def key(self, key, pixel=None, **modifiers):
        region = self.region()
        pixel = pixel or (region.x + region.width // 3, region.y + 60)
        yield from self.click(pixel, key, **modifiers)

    def type(self, text, pixel):
        for letter in text:
            key = letter.upper() if letter.isalpha() else "SPACE" if letter == " " else "ONE"
            self.send(key, "PRESS", pixel, unicode=letter)  # a field reads the letter, not the key
            self.send(key, "RELEASE", pixel)
        yield from self.wait()

    def shot(self, name):
        yield from self.wait(3)
        return screen.save(name)
