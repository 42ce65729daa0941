"""An audition shares the stage with a game, and nothing else."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import box, select, tag


@pytest.fixture
def audition():
    tag("UNIT", box("Other", 9))
    select(tag("UNIT", box("Knight")))
    bpy.ops.rts.spawn(count=50)
    assert bpy.ops.rts.audition(state="idle") == {"FINISHED"}
    return session.audition().preview


def test_one_real_rig_stands_for_an_army(audition):
    assert list(audition.world.units.ids) == ["Knight"]
    assert audition.proxies.rigs == 1 and not audition.proxies.batches


def test_it_takes_no_orders_and_cannot_seek(audition):
    assert not session.game()
    assert bpy.ops.rts.command(text="select all") == {"CANCELLED"}
    assert not (bpy.ops.rts.seek.poll() or bpy.ops.rts.take_over.poll() or bpy.ops.rts.research.poll())
    bpy.ops.rts.step(ticks=5)
    bpy.ops.rts.step(ticks=-3)
    assert audition.driver.tick == 5


def test_it_takes_in_an_edit_and_records_nothing(audition):
    bpy.ops.rts.step(ticks=60)
    bpy.data.objects["Knight"].rts.team = "green"
    bpy.ops.rts.step(ticks=60)
    assert audition.world.units.team_of(0) == "green"
    bpy.ops.rts.stop()
    assert not bpy.context.scene.rts.takes
