"""Takes are kept, edited, wound back and taken over."""

import json
import subprocess
import sys

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.scene import stored_orders
from bl_ext.user_default.rts_preview.bridge.takes.order_storage import COMMAND_ITEMS, KIND_ITEMS
from bl_ext.user_default.rts_preview.core import Move, Patrol, Research, Resume, Stance, Stop, Target, Use
from bl_ext.user_default.rts_preview.ui.play import session

from build import ROOT
from tests.blender.support.directing import direct, rigged_village
from tests.blender.support.drawn import meshes
from tests.blender.support.making import (
    add_move,
    box,
    entry,
    exported,
    fill,
    ground,
    play,
    problems,
    rule,
    select,
    tag,
)
from tests.samples import BLEND_SAMPLES
from tests.snapshot import differences, snapshot

rts = bpy.ops.rts


def takes():
    return bpy.context.scene.rts.takes


def words(take):
    return [stored_orders.action_text(take.orders[index]) for index in stored_orders.indices_by_time(take)]


def replayed(ticks):
    rts.stop()
    return play(ticks).world.state_hash()


@pytest.fixture
def walker():
    """It goes east, and turns north after 2 s."""
    ground()
    walker = tag("UNIT", box("Walker"))
    add_move(walker, (20, 0))
    add_move(walker, (5, 20), time=2)
    return walker


def on_show():
    preview, running = session.current.preview, session.current
    return (
        sorted((name.split(".")[0], *shape.round(3).flat) for name, shape in meshes()),
        sorted(preview.notifications.numbers, key=repr),
        [
            text
            for when, text in (*preview.notifications.news, *preview.notifications.notices)
            if preview.world.time - when < 4
        ],
        [column.tolist() for column in preview.notifications.unit_problems()],
        preview.props.ghosts.keys() & {"Hut"},
        running.trace,
        preview.world.state_hash(),
    )


def test_a_seek_shows_all_that_the_moment_showed():
    ground()
    tag("STORE", box("Camp", -4))
    tree = tag("FACTORY", box("Tree", 0, 3), job="CHOP_WOOD")
    fill(tree.rts, amount=10, drops_chunks=True, leaves=box("Stump", 40))
    tree.rts.leaves.hide_set(True)
    fill(tag("FACTORY", box("Hut", 4, -3), job="BUILD").rts, amount=10, use_cost=True)
    for name, x in (("Peon", 0), ("Mason", 4)):
        tag("UNIT", box(name, x))
    select(tag("UNIT", box("Archer", 20, 15)))
    rts.new_unit_type()
    fill(bpy.data.objects["Archer"].rts.unit_type, attack="RANGED", range=6, damage=60)
    tag("FACTORY", box("Raider", 20, 20), job="ATTACK").rts.stance = "PASSIVE"
    select()
    authored, preview = snapshot(), play()
    preview.give(Target(("Peon",), "Tree"))
    preview.give(Target(("Mason",), "Hut"))
    shown = {}
    for count in range(24):
        if count == 5:
            session.current.trace = "the click"
        shown[preview.world.tick] = on_show()
        rts.step(ticks=17)
    names = [{place[0] for place in moment[0]} for moment in shown.values()]
    assert {"Tree", "Raider (playing):Raider"} <= names[0] - names[-1]
    assert {"Hut", "Stump (playing):Stump"} <= names[-1] - names[0]
    assert {"Shot (playing)", "Chunk of wood (playing)"} <= set.union(*names)
    ticks = list(shown)
    for tick in (*ticks[::-3], *ticks[::4], 0, ticks[-1], ticks[1]):
        rts.seek(seconds=tick / 30)
        assert on_show() == shown[tick], tick
    rts.step(ticks=18)
    session.current.step(-1)
    assert on_show() == shown[ticks[2]]
    rts.stop()
    assert not differences(authored)
    assert len(takes()) == 1 and takes()[0].duration == pytest.approx(24 * 17 / 30)


def test_taking_over_makes_a_new_take_and_leaves_the_old_one_whole(walker):
    preview = play()
    rts.seek(seconds=5)
    rts.seek(seconds=1)
    rts.take_over()
    preview.give(Move(("Walker",), (0, -9)))
    rts.step(ticks=150)
    ending = preview.world.state_hash()
    assert replayed(180) == ending
    assert [words(take) for take in takes()] == [
        ["move to 20, 0", "move to 5, 20"],
        ["move to 20, 0", "move to 0, -9"],
    ]
    assert [take.duration for take in takes()] == [0, 6]


def test_an_order_given_in_the_past_starts_a_new_take_that_keeps_the_later_orders():
    tag("UNIT", box("Walker"))
    preview = play(60)
    preview.give(Move(("Walker",), (9, 0)))
    rts.step(ticks=30)
    rts.seek(seconds=1)
    preview.give(Stop(("Walker",)))
    rts.step(ticks=90)
    assert preview.world.state_hash() == replayed(120)
    assert [(words(take), take.duration) for take in takes()] == [
        (["move to 9, 0"], 3),
        (["stop", "move to 9, 0"], 4),
    ]


EDITS = {
    "the landscape": lambda _: fill(bpy.data.objects["Ground"], scale=(0.1, 1, 1)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_after_an_edit_that_a_take_cannot_hold_a_seek_shows_what_a_replay_gives_and_says_so(walker, edit):
    tag("UNIT", box("Bystander", -2))
    preview = play(90)
    unedited, preview.selected[-1] = preview.world.state_hash(), True
    EDITS[edit](walker)
    rts.step(ticks=30)
    rts.seek(seconds=3)
    assert "played again" in preview.notifications.notices[-1][1] and preview.selected_ids == ("Walker",)
    assert len(preview.proxies.puppets) == len(preview.world.units) and not walker.visible_get()
    assert unedited != preview.world.state_hash() == replayed(90)


def test_an_edit_that_changes_no_outcome_keeps_what_was_played(walker):
    preview = play(90)
    timeline, bpy.context.scene.rts.overlays.paths = preview.timeline, True
    rts.seek(seconds=1)
    assert preview.timeline is timeline and timeline.end == 90 and not preview.notifications.notices


def test_an_order_that_is_retimed_during_play_shows_at_once(walker):
    preview = play(90)
    takes()[0].orders[1].time = 9
    rts.step(ticks=0)
    assert preview.world.unit("Walker").position[1] == pytest.approx(0, abs=0.01)
    assert preview.world.state_hash() == replayed(90)


def test_plays_without_orders_share_one_take():
    walker = tag("UNIT", box("Walker"))
    for ticks in (90, 60, 5):
        rts.play(replay=False)
        rts.step(ticks=ticks)
        rts.stop()
    assert [(take.name, take.duration) for take in takes()] == [("No Orders", 2)]
    add_move(walker, (3, 3))
    rts.play(replay=False)
    rts.step(ticks=45)
    rts.stop()
    assert [(take.name, take.duration) for take in takes()] == [("Take 1", 0), ("No Orders", 1.5)]
    assert bpy.context.scene.rts.take_index == 0


def test_every_kind_of_order_is_added_retimed_retargeted_and_removed_without_playing(tmp_path):
    settings, objects = rigged_village(), bpy.data.objects
    bpy.context.scene.cursor.location = 1, 2, 0
    select(objects["Archer"], objects["Tree"])
    for kind in ("MOVE", "TARGET", "STOP", "PATROL", "RESUME", "STANCE", "ABILITY", "RESEARCH"):
        rts.add_order(kind=kind)
    take, archer = takes()[0], ("Archer",)
    assert exported(tmp_path).orders == (
        Move(archer, (1, 2)),
        Target(archer, "Tree", 1),
        Stop(archer, time=2),
        Patrol(archer, ((1, 2),), 3),
        Resume(archer, time=4),
        Stance(archer, "hold", 5),
        Use(archer, "frost", (1, 2), time=6),
        Research("tools", time=7),
    )
    rts.duplicate_take()
    take, bpy.context.scene.cursor.location = takes()[1], (7, 8, 0)
    move, target, _, _, _, stance, use, research = take.orders
    fill(move, time=9, formation_name="Pairs")
    target.target.obj, stance.stance, research.topic_name = objects["Pond"], "PASSIVE", "Ice"
    use.ability_name = "Heal Unit"
    assert any("has no target" in problem for problem in problems())
    use.target.obj = objects["Elder"]
    select(objects["Worker"], objects["Feller"])
    for take.order_index, edit in (
        (0, rts.aim_order),
        (0, rts.assign_order),
        (3, rts.add_waypoint),
        (2, rts.remove_order),
    ):
        edit()
    assert words(take) == [
        "target Pond",
        "patrol to 1, 2 > 7, 8",
        "resume",
        "Passive stance",
        "Heal Unit on Elder",
        "research Ice",
        "move to 7, 8",
    ]
    first = exported(tmp_path).orders[0]
    assert (set(first.units), first.time, first.formation) == ({"Worker", "Feller"}, 9, "pairs")
    rts.remove_take()
    assert settings.take_index == 0 and len(exported(tmp_path).orders) == 8
    with pytest.raises(RuntimeError, match="nearest"):
        rts.add_order(kind="ABILITY", subject="Frosty")
    assert len(takes()[0].orders) == 8


def test_every_declared_kind_is_listed_exported_imported_and_replayed(tmp_path):
    rigged_village()
    tag("BUILDING", box("Shed", 0, 90)).rts.is_model = True
    select(bpy.data.objects["Archer"], bpy.data.objects["Tree"], tag("BUILDING", box("Hall", -9, -9)))
    for kind, *_ in COMMAND_ITEMS:
        rts.add_order(kind=kind)
    orders, listed = exported(tmp_path).orders, words(takes()[0])
    assert [order.KIND.identifier for order in orders] == [kind for kind, *_ in COMMAND_ITEMS]
    assert len(set(listed)) == len(orders)
    ending = play(30 * len(orders)).world.state_hash()
    rts.stop()
    rts.import_scenario(filepath=str(tmp_path / "exported.json"), into="TAKE")
    assert (exported(tmp_path).orders, words(takes()[1])) == (orders, listed)
    assert play(30 * len(orders)).world.state_hash() == ending


def test_a_deleted_unit_is_a_problem_leaves_the_file_and_can_be_replaced(walker, tmp_path):
    heir = tag("UNIT", box("Heir", 3))
    walker.name = "Renamed"
    select(walker)
    bpy.ops.object.delete()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert "Renamed" not in bpy.data.objects
    assert [problem.split(":")[0] for problem in problems() if "has orders" in problem] == ["Renamed"]
    select(heir)
    rts.hand_over(name="Renamed")
    assert [order.units for order in exported(tmp_path).orders] == [("Heir",)] * 2


def test_orders_are_stored_under_the_names_that_rules_got_during_play(walker, tmp_path):
    rules = rule("ABILITIES", "Zap", target="SELF"), rule("RESEARCH", "Lore"), rule("FORMATIONS", "Pairs")
    entry(walker.rts.unit_type.abilities, name="Zap")
    preview = play(1)
    for each in rules:
        each.name += " Two"
    for order in (Use(("Walker",), "zap"), Research("lore"), Move(("Walker",), (1, 1), formation="pairs")):
        preview.give(order)
    rts.stop()
    use, research, move = exported(tmp_path).orders[-3:]
    assert (use.ability, research.research, move.formation) == ("zap_two", "lore_two", "pairs_two")


def test_a_seek_tells_of_research_whose_topic_has_since_been_removed(walker):
    rule("RESEARCH", "Lore", time=1)
    preview = play(1)
    preview.give(Research("lore"))
    rts.step(ticks=45)
    bpy.context.scene.rts.research.clear()
    walker.rts.unit_type.speed += 1  # an edit, with which the preview reads the scene again
    rts.step(ticks=15)
    rts.seek(seconds=1.8)
    assert not preview.world.research("blue")
    assert [text for _, text in preview.notifications.news] == ["Team blue has researched Lore"]


def test_an_exported_take_gives_the_same_hash_outside_blender(tmp_path):
    rigged_village()
    preview = direct()
    preview.give(Stop(("Archer", "Worker")))
    rts.step(ticks=40)
    rts.seek(seconds=preview.world.time - 1.5)
    rts.take_over()
    preview.give(Target(("Archer",), "Raider"))
    rts.step(ticks=200)
    rts.stop()
    assert {order.kind for order in takes()[1].orders} == {kind for kind, _, _, n in KIND_ITEMS if n <= 8}
    assert exported(tmp_path).unit_types["Feller"].clips["chop"].hit == 7 / 24
    command = [sys.executable, "-m", "rts_addon.cli", "run", str(tmp_path / "exported.json")]
    summary = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    assert (summary["ticks"], summary["state_hash"]) == (preview.world.tick, preview.world.state_hash())


def test_a_file_of_format_2_opens_with_every_kind_of_order(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_2.blend"))
    settings = bpy.context.scene.rts
    assert settings.file_format == 2 and not [problem for problem in problems() if "Take" in problem]
    assert words(takes()[0]) == [
        "target Tree",
        "target chunk:1",
        "research Tools",
        "cancel Tools",
        "stop",
        "Heal Unit on Worker",
        "Teleport at 5.1, -3.3",
        "Defensive stance",
        "attack-move to 0.1, -9.3",
        "then patrol to 3.3, 1.1 > -4.7, 0.3",
        "resume",
        "target Hut",
        "target Cart",
    ]
    move = exported(tmp_path).orders[8]
    assert (move.units, move.formation) == (("Archer", "Worker"), "pairs")
    assert (move.facing, move.width, move.speed) == pytest.approx((0.3, 4.1, 1.7))
    assert play(200).world.unit("Archer").position[0] > 0
    rts.stop()
    bpy.context.window.scene = bpy.data.scenes["maze"]
    assert exported(tmp_path).terrain.grid == ("....", ".##.", "....") and "edit orders" in takes()[0].notes


@pytest.mark.parametrize("replay", [False, True])
def test_an_order_is_no_edit_of_the_take_and_so_does_not_pause_the_play(replay):
    add_move(walker := tag("UNIT", box("Walker")), (9, 0))
    bpy.ops.rts.play(replay=replay)
    preview = session.current.preview
    preview.give(Move((walker.name,), (0, 9)))
    assert not preview.orders_are_edited


def test_orders_are_stored_without_an_update_of_the_depsgraph():
    """Each update copies all of the scene's orders, so a take would cost the square of its length."""
    ground(40)
    hero = tag("UNIT", box("Hero", 0, 0))
    add_move(hero, (1, 1))
    users, updates = hero.users, []
    bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(True))
    try:
        rts.add_move(target=(0.1, 5), time=2.2, speed=1.5)
        rts.add_order(kind="STANCE", subject="passive", time=3)
    finally:
        bpy.app.handlers.depsgraph_update_post.pop()
    move, stance = takes()[0].orders[1:]
    assert not updates and hero.users == users + 2
    assert (move.kind, move.units[0].obj, stance.subject) == ("MOVE", hero, "passive")
    assert (*move.point, move.time, move.speed) == pytest.approx((0.1, 5, 2.2, 1.5))
    move.point.x, move.speed, move.use_height, move.units[0].obj = 3, 2, True, None
    assert (*move.point, move.speed, move.use_height, hero.users) == (3, 5, 2, True, users + 1)


def test_an_order_that_comes_while_blender_autosaves_is_recorded_and_played():
    ground(40)
    hero = tag("UNIT", box("Hero", 0, 0))
    preview = play()
    preview.lift_stage()
    assert hero.visible_get()
    preview.give(Move(("Hero",), (0, 4)))
    rts.step(ticks=150)
    preview.lower_stage()
    assert not hero.visible_get() and len(takes()[-1].orders) == 1
    assert preview.world.unit("Hero").position[1] == pytest.approx(4, abs=0.1)
