"""Notices and complaints, when a whole army has problems."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.playback.notifications import KEPT, READING
from bl_ext.user_default.rts_preview.core import Stop
from bl_ext.user_default.rts_preview.core.base.clock import to_ticks
from bl_ext.user_default.rts_preview.core.base.events import Event
from bl_ext.user_default.rts_preview.ui.play import panel_subject

from tests.blender.support.making import box, ground, play, tag
from tests.counting import grown, lines_run


@pytest.fixture
def preview():
    ground(200)
    tag("UNIT", box("Hero", 70))
    tag("UNIT", box("Knight"))
    bpy.ops.rts.spawn(count=2000)
    return play()


def complain(preview, tick, count, fault=lambda number: "is stuck"):
    events = [Event(tick, "problem", f"Knight#{number}", detail=fault(number)) for number in range(count)]
    preview.notifications.add_events(preview.world, tick, events)
    return [text for _, text in preview.notifications.notices]


def test_one_problem_is_one_notice_however_many_have_it_and_however_often(preview):
    for tick in range(200):
        assert complain(preview, tick, 1500) == ["Knight#0 and 1,499 more: is stuck"]


def test_a_flood_of_problems_leaves_each_notice_time_to_be_read(preview):
    preview.notify("Click the ground")
    said = {
        tuple(complain(preview, tick, 50, lambda number, tick=tick: f"cannot reach {tick}-{number}"))
        for tick in range(to_ticks(READING))
    }
    assert [(len(texts), texts[0]) for texts in said] == [(KEPT, "Click the ground")]
    assert complain(preview, to_ticks(READING) + 1, 1)[-1] == "Knight#0: is stuck"


def test_an_order_clears_the_problems_of_its_units_alone_and_no_python_runs_for_each(preview):
    counts, units = [], preview.world.units
    for count in (100, 2000):
        preview.timeline.give(Stop(preview.members["Knight"][1:count]))
        complain(preview, 0, count, str)
        with lines_run() as lines:
            preview.notifications.add_events(preview.world, 1, [Event(1, "shot", "Hero")] * count)
            assert len(preview.notifications.unit_problems()[0]) == count
            preview.notifications.clear_ordered(preview.timeline)
            assert preview.notifications.unit_problems()[0].tolist() == [units.row["Knight#0"]]
        counts.append(lines)
    assert grown(*counts, by=20) == {}


def test_the_panels_are_about_each_tagged_object_once(preview):
    preview.selected[:] = True
    assert sorted(obj.name for obj in panel_subject.selected_units(bpy.context)) == ["Hero", "Knight"]
    preview.selected[:] = False
    preview.selected[preview.world.units.row["Knight#7"]] = True
    assert panel_subject.subject(bpy.context).name == "Knight"
