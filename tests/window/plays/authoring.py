"""The authoring panels. An error while one is drawn is a traceback, which fails the play."""

from contextlib import contextmanager

import bpy

from tests.blender.making import entry, select
from tests.blender.village import village

PAGES = {
    "factory": ("Tree", "tags"),
    "site": ("Hut", "tags"),
    "unit_type": ("Archer", "unit_type", "rules"),
    "caravan": ("Cart", "tags", "this_unit"),
    "combat": ("Archer", "work", "combat"),
    "skills": ("Archer", "skill", "unit_abilities", "stock"),
    "jobs": ("Archer", "job_types"),
    "abilities": ("Archer", "abilities", "formations"),
    "research": ("Archer", "research_tree"),
}


@contextmanager
def opened(names):
    """Open copies of these panels in a tab of their own, since a script cannot open a panel."""
    copies = []
    for order, name in enumerate(names):
        panel = getattr(bpy.types, f"RTS_PT_{name}")
        body = {key: value for key, value in vars(panel).items() if key != "bl_rna" and key[:2] != "__"}
        body |= {"bl_category": "Open", "bl_parent_id": "", "bl_options": set(), "bl_order": order}
        body["poll"] = classmethod(lambda _cls, _context: True)
        copies.append(type(f"OPEN_PT_{name}", panel.__bases__, body))
        bpy.utils.register_class(copies[-1])
    yield
    for copy in copies:
        bpy.utils.unregister_class(copy)


def show_tab(user):
    yield from user.wait()
    user.region("UI").active_panel_category = "Open"
    user.area.tag_redraw()


def play_every_authoring_panel_and_menu_draws_and_a_preset_is_applied_by_click(user):
    with user.in_viewport():
        bpy.data.batch_remove(list(bpy.data.objects))
        settings = village()
        bpy.ops.rts.apply_preset(kind="RESEARCH", name="village")
    settings.job_types_index, settings.research_index = 1, settings.research.find("Baskets")
    yield from user.look_at((0, -4, 0), 45)
    yield from user.open_sidebar()
    yield from user.shot("authoring-sidebar")
    for page, (name, *panels) in PAGES.items():
        select(bpy.data.objects[name])
        with opened(panels):
            yield from show_tab(user)
            yield from user.shot(f"authoring-{page}")

    entry(settings.job_types["Angle"].needs, name="a boat")
    with opened(["job_types"]):
        yield from show_tab(user)
        yield from user.shot("authoring-unplannable")
        sidebar = user.region("UI")
        result = sidebar.x + 100, sidebar.y + sidebar.height - 135
        yield from user.click(result)
        yield from user.shot("authoring-suggestions")
        yield from user.key("ESC", result)
        presets = sidebar.x + sidebar.width - 62, sidebar.y + sidebar.height - 20
        yield from user.click(presets)
        yield from user.shot("authoring-presets")
        yield from user.click((presets[0], presets[1] - 35))
        assert "Fish" in settings.job_types

    region = user.region()
    middle = region.x + 300, region.y + 400
    for menu in ("other_jobs", "give_ability", "topic_parents", "topic_children"):
        yield from user.move(middle)
        with user.in_viewport():
            bpy.ops.wm.call_menu(name=f"RTS_MT_{menu}")
        yield from user.shot(f"authoring-{menu}")
        yield from user.key("ESC", middle)
