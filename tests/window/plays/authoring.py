"""The authoring panels. An error while one is drawn is a traceback, which fails the play."""

import bpy
from bl_ext.user_default.rts_preview.core.scenario.orders import ACTION_KINDS, CONDITION_KINDS, ORDER_KINDS

from tests.blender.support.making import box, entry, rule, select, tag
from tests.blender.support.village import village

PAGES = {
    "factory": ("Tree", "tags"),
    "site": ("Hut", "tags"),
    "caravan": ("Cart", "this_unit"),
    "unit_type": ("Archer", "work", "combat", "skill", "unit_abilities"),
    "rules": ("Archer", "stock", "abilities", "formations", "research_tree", "job_types"),
}


def every_kind_of_trigger(user, settings):
    with user.in_viewport():
        hall = tag("BUILDING", box("Hall", -9, -9))
        trigger = rule("TRIGGERS", "All")
        for kind in CONDITION_KINDS:
            entry(trigger.when, kind=kind.identifier)
        for kind in ACTION_KINDS:
            entry(trigger.then, kind=kind.identifier)
        for kind in ORDER_KINDS:
            entry(trigger.then, kind="ORDER", use_to=True).order.command = kind.identifier
    entry(hall.rts.trains, name="Archer")
    entry(settings.alliances.add().teams, name="blue")
    for panel in ("production", "teams", "triggers"):
        yield from user.open_panel(f"RTS_PT_{panel}")
    yield from user.shot("authoring-triggers")
    select(bpy.data.objects["Archer"])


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
        for panel in panels:
            yield from user.open_panel(f"RTS_PT_{panel}")
        yield from user.shot(f"authoring-{page}")

    entry(settings.job_types["Angle"].needs, name="a boat")
    result = yield from user.find("result")
    yield from user.shot("authoring-unplannable")
    yield from user.click(result)
    yield from user.shot("authoring-suggestions")
    yield from user.key("ESC", result)
    presets = yield from user.open_panel("Job Types")
    yield from user.click(presets)
    yield from user.shot("authoring-presets")
    for key in ("DOWN_ARROW", "RET"):
        user.send(key, "PRESS", presets)
        yield from user.wait()
    assert "Fish" in settings.job_types

    yield from user.close_panel("Job Types")
    yield from every_kind_of_trigger(user, settings)

    region = user.region()
    middle = region.x + 300, region.y + 400
    for menu in ("other_jobs", "give_ability", "topic_parents", "topic_children"):
        yield from user.move(middle)
        with user.in_viewport():
            bpy.ops.wm.call_menu(name=f"RTS_MT_{menu}")
        yield from user.shot(f"authoring-{menu}")
        yield from user.key("ESC", middle)
