"""What lies where in the sidebar.

Blender tells a script nothing of a layout, only what is under the pointer. So the pointer sweeps the sidebar,
all within one frame, and a modal operator looks after each move. In a gap Blender goes on naming the last
button, so only a change counts. A panel's header is no button, so during a sweep it shows one.
"""

import functools
import re
from dataclasses import dataclass

import bpy
from bl_ext.user_default.rts_preview.ui.common.redraw import redraw_viewports

STEP = 18, 9  # pixels across and down: under the size of an icon
_AGAIN = 2  # one move leaves a button, and the next enters its neighbour


@dataclass
class Control:
    text: str  # an operator's call, a property's path, or "panel NAME"
    pixels: list  # along its top

    @property
    def middle(self):
        return self.pixels[len(self.pixels) // 2]

    def matches(self, name, arguments):
        if self.text.startswith(f"bpy.ops.{name}("):
            return all(
                re.search(rf"[( ]{key}=['\"]?{re.escape(str(value))}['\"]?[,)]", self.text)
                for key, value in arguments.items()
            )
        return self.text == name or self.text.endswith(f".{name}")


class PROBE_OT_sweep(bpy.types.Operator):
    bl_idname = "probe.sweep"
    bl_label = "Sweep"
    found = None  # the controls, from the top down, once the sweep is over

    def invoke(self, context, _event):
        self.entered, self.last = {}, _under_pointer(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        if event.type == "F24":
            from_the_top = sorted(self.entered.items(), key=lambda item: (-item[0][1], item[1][0]))
            PROBE_OT_sweep.found = [Control(text, pixels) for (text, _), pixels in from_the_top]
            return {"FINISHED"}
        if event.type == "F23" and (text := _under_pointer(context)) != self.last:
            self.last = text
            if text:
                self.entered.setdefault((text, event.mouse_y), []).append((event.mouse_x, event.mouse_y))
        return {"RUNNING_MODAL" if event.type == "F23" else "PASS_THROUGH"}


def _under_pointer(context):
    if bpy.ops.ui.copy_python_command_button.poll():
        bpy.ops.ui.copy_python_command_button()
        call = context.window_manager.clipboard
        header = re.match(r"bpy.ops.wm.doc_view\(doc_id=.(\w+)", call)
        return f"panel {header[1]}" if header else call
    return context.property[1] if context.property else None


class _Watch:
    marking = False
    drawn = set()


@functools.cache
def panels():
    """The tab's panels by class name. The first call registers them again, with the means to be found."""
    found = [getattr(bpy.types, name) for name in bpy.types.__dir__() if name.startswith("RTS_PT")]
    found = [panel for panel in found if getattr(panel, "bl_region_type", "") == "UI"]
    found = [panel for panel in found if panel.bl_space_type == "VIEW_3D"]
    for panel in reversed(found):
        bpy.utils.unregister_class(panel)
    watched = [(panel, panel.draw, getattr(panel, "draw_header_preset", None)) for panel in found]
    for panel, body, header in watched:
        _watch(panel, body, header)
        bpy.utils.register_class(panel)
    bpy.utils.register_class(PROBE_OT_sweep)
    return {panel.__name__: panel for panel in found}


def open_all():
    """Before the tab is first drawn, which is when Blender looks at whether a panel starts closed."""
    for panel in reversed(panels().values()):
        bpy.utils.unregister_class(panel)
    for panel in panels().values():
        panel.bl_options = set(getattr(panel, "bl_options", ())) - {"DEFAULT_CLOSED"}
        bpy.utils.register_class(panel)


def _watch(panel, body, header):
    def draw(self, context):
        _Watch.drawn.add(panel.__name__)
        body(self, context)

    def draw_header_preset(self, context):
        if _Watch.marking:
            self.layout.operator("wm.doc_view", text=" ").doc_id = panel.__name__
        elif header:
            header(self, context)

    panel.draw, panel.draw_header_preset = draw, draw_header_preset


def is_open(name):
    """As of the last sweep."""
    return name in _Watch.drawn


def sweep(user):
    """The controls that show now, from the top down."""
    panels()
    region, PROBE_OT_sweep.found = user.region("UI"), None
    region.tag_redraw()
    yield from user.wait()
    while bpy.app.timers.is_registered(redraw_viewports):  # the panels lag behind an edit, and may yet move
        yield
    _Watch.marking, _Watch.drawn = True, set()
    region.tag_redraw()
    yield from user.wait()
    with bpy.context.temp_override(window=user.window, area=user.area, region=region):
        bpy.ops.probe.sweep("INVOKE_DEFAULT")
    for x in range(region.x + 16, region.x + region.width - 36, STEP[0]):
        for y in range(region.y + region.height - 4, region.y, -STEP[1]):
            for _ in range(_AGAIN):
                user.send("MOUSEMOVE", "NOTHING", (x, y))
            user.send("F23", "RELEASE", (x, y))
    user.send("F24", "RELEASE", (x, y))
    while PROBE_OT_sweep.found is None:
        yield
    _Watch.marking = False
    region.tag_redraw()
    yield from user.wait()
    return PROBE_OT_sweep.found
