"""An edit made during play is recorded at its time, so that every use of the take shows what was watched."""

import json

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.scene import stored_orders
from bl_ext.user_default.rts_preview.core import Move, Target, World, load_scenario
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.drawn import meshes
from tests.blender.support.making import box, entry, exported, fill, ground, play, problems, rule, select, tag
from tests.samples import BLEND_SAMPLES

rts, data = bpy.ops.rts, bpy.data


def take():
    settings = bpy.context.scene.rts
    return settings.takes[settings.take_index]


def listed():
    orders = (take().orders[index] for index in stored_orders.indices_by_time(take()))
    return [
        f"{o.time:.0f} {stored_orders.recipients_text(take(), o)}: {stored_orders.action_text(o)}"
        for o in orders
    ]


def x_after(seconds, name="Hero"):
    rts.stop()
    return play(round(30 * seconds)).world.unit(name).position[0]


def hash_after(scenario, ticks):
    world = World(scenario)
    for _ in range(ticks):
        world.step()
    return world.state_hash()


def delete(name):
    select(data.objects[name])
    bpy.ops.object.delete()


@pytest.fixture
def hero():
    ground()
    hero = tag("UNIT", box("Hero"))
    hero.rts.unit_type.speed = 2
    return hero


@pytest.fixture
def sped_up(hero):
    """It walks east at 2 for 3 s, and then at 8 for 1 s."""
    preview = play()
    preview.give(Move(("Hero",), (24, 0)))
    rts.step(ticks=90)
    hero.rts.unit_type.speed = 8
    rts.step(ticks=30)
    return hero


@pytest.fixture
def busy(hero):
    """Hero walks past a rock, and Peon chops."""
    tag("STORE", box("Camp", -6, 6))
    tag("FACTORY", box("Tree", 0, 9), job="CHOP_WOOD")
    tag("OBSTACLE", box("Rock", 5, 0.3))
    tag("OBSTACLE", box("Wall", 8, -0.3))
    for name, x, y in (("Peon", -3, 6), ("Idler", 2, 0.2)):
        tag("UNIT", box(name, x, y))
    rule("ABILITIES", "Zap", target="SELF")
    select()
    preview = play()
    preview.give(Move(("Hero",), (20, 0)))
    preview.give(Target(("Peon",), "Tree"))
    rts.step(ticks=30)
    return preview


def new_site():
    tag("FACTORY", box("Hut", -4, 1), job="BUILD").rts.use_cost = True
    session.current.preview.give(Target(("Peon",), "Hut"))


def drag():
    for _ in range(5):
        data.objects["Rock"].location.y -= 0.2
        rts.step(ticks=2)


EDITS = {
    "a stat": lambda: fill(data.objects["Hero"].rts.unit_type, speed=5, radius=0.8),
    "a movement setting": lambda: fill(bpy.context.scene.rts.movement, steering="CLASSIC"),
    "a team": lambda: fill(data.objects["Idler"].rts, team="red"),
    "an amount": lambda: fill(data.objects["Tree"].rts, amount=90),
    "the stock": lambda: entry(bpy.context.scene.rts.stock, team="blue", name="wood", amount=7),
    "a new topic": lambda: rule("RESEARCH", "Lore") and fill(data.objects["Hero"].rts.unit_type, speed=3),
    "a dragged obstacle": drag,
    "a new obstacle": lambda: tag("OBSTACLE", box("Crate", 3.5, -0.4)),
    "a new site": new_site,
    "a hidden obstacle": lambda: data.objects["Rock"].hide_set(True),
    "a deleted obstacle": lambda: delete("Rock"),
    "a deleted tree": lambda: data.objects.remove(data.objects["Tree"]),
    "a deleted unit": lambda: data.objects.remove(data.objects["Idler"]),
    "a changed role": lambda: tag("OBSTACLE", data.objects["Tree"]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_seek_replay_export_and_import_show_what_was_watched(busy, edit, tmp_path):
    before = busy.world.state_hash()
    EDITS[edit]()
    rts.step(ticks=120 - busy.world.tick)
    watched = busy.world.state_hash()
    for seconds, expected in ((1, before), (4, watched)):
        rts.seek(seconds=seconds)
        assert busy.world.state_hash() == expected
    assert not busy.notifications.notices or "played again" not in busy.notifications.notices[-1][1]
    rts.stop()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "take.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert not [problem for problem in problems() if "Take" in problem]
    assert play(120).world.state_hash() == watched and "EDIT" in [order.kind for order in take().orders]
    rts.stop()
    assert hash_after(exported(tmp_path), 120) == watched
    bpy.ops.wm.read_homefile(use_empty=True)
    rts.import_scenario(filepath=str(tmp_path / "exported.json"))
    assert play(120).world.state_hash() == watched


def test_the_scene_keeps_the_value_and_the_take_lists_the_edit(sped_up):
    rts.stop()
    assert sped_up.rts.unit_type.speed == 8
    assert listed() == ["0 Hero: move to 24, 0", "3 Hero: speed 8"]
    rts.bake()
    bpy.context.window.scene = take().baked_scene
    bpy.context.evaluated_depsgraph_get()
    bpy.context.scene.frame_set(73)
    (baked,) = (obj for obj in bpy.context.scene.objects if "rts_unit" in obj)
    assert baked.matrix_world.translation.x == pytest.approx(6, abs=0.3)


@pytest.mark.parametrize("button", ["apply_edits", "remove_order"])
@pytest.mark.parametrize("playing", [False, True])
def test_without_its_edit_a_take_has_the_scenes_value_from_the_start(sped_up, button, playing):
    if not playing:
        rts.stop()
    take().order_index = 1
    getattr(rts, button)()
    assert listed() == ["0 Hero: move to 24, 0"] and not take().edited
    if playing:
        rts.seek(seconds=2)
        assert session.current.preview.world.unit("Hero").position[0] > 13
    assert x_after(2) > 13


def test_an_edit_with_the_game_stopped_acts_from_the_start(sped_up, tmp_path):
    rts.stop()
    sped_up.rts.unit_type.health = 55
    scenario = exported(tmp_path)
    (start,), (later,) = scenario.unit_types.values(), scenario.orders[1].edit.unit_types.values()
    assert (start.speed, start.health, later.speed, later.health) == (2, 55, 8, 55)
    sped_up.rts.unit_type.speed = 4
    assert x_after(2) == pytest.approx(8, abs=0.7)


def test_an_edit_just_before_stop_or_save_does_not_act_from_the_start(hero, tmp_path):
    for end in (rts.stop, lambda: bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))):
        hero.rts.unit_type.speed = 2
        rts.play(replay=False)
        session.current.preview.give(Move(("Hero",), (24, 0)))
        rts.step(ticks=60)
        hero.rts.unit_type.speed = 8
        end()
        assert take().duration == 2 and x_after(2) < 4.1
        rts.stop()


def test_an_edit_follows_renames_and_can_be_retimed(busy, tmp_path):
    kind = data.objects["Hero"].rts.unit_type
    kind.speed, data.objects["Rock"].location.y = 5, 9
    entry(kind.abilities, name="Zap")
    rts.step(ticks=30)
    rts.stop()
    kind.name, data.objects["Rock"].name, bpy.context.scene.rts.abilities[0].name = "Knight", "Stone", "Bolt"
    take().orders[-1].time = 3
    scenario = exported(tmp_path)
    edit = scenario.orders[-1]
    assert (scenario.unit_types["Knight"].speed, scenario.unit_types["Knight"].abilities) == (2, ())
    assert (edit.time, edit.edit.unit_types["Knight"].abilities) == (3, ("bolt",))
    assert [(each.id, round(each.position[1])) for each in edit.edit.obstacles] == [("Stone", 9)]
    rts.remove_rule(kind="ABILITIES", name="Bolt")
    assert exported(tmp_path).orders[-1].edit.unit_types["Knight"].abilities == ()


def test_a_drag_is_one_order_and_a_seek_shows_scenery_where_it_was(busy):
    def drawn(name):
        return [
            round(float(shape.reshape(-1, 3)[:, 1].mean()), 1) for each, shape in meshes() if name in each
        ]

    drag()
    tag("OBSTACLE", box("Crate", 6, -9))
    rts.step(ticks=30)
    delete("Wall")
    rts.step(ticks=30)
    assert listed()[2:] == ["1 Rock: moved", "1 Crate: added", "2 Wall: removed"]
    for seconds, places in ((0.5, [[0.3], [], [-0.3]]), (3, [[-0.7], [-9], []]), (1.1, [[-0.1], [], [-0.3]])):
        rts.seek(seconds=seconds)
        assert [drawn(name) for name in ("Rock", "Crate", "Wall")] == places
    rts.stop()
    assert data.objects["Rock"].visible_get() and data.objects["Crate"].visible_get()


def test_a_deleted_army_and_its_children_show_until_they_were_deleted(hero, tmp_path):
    box("Hat", z=2, size=(1, 1, 0.2)).parent = hero
    tag("UNIT", box("Other", 0, 9))
    select(hero)
    rts.spawn(count=3)
    bpy.context.scene.rts.detail.mode = "RIGS"
    preview = play()
    preview.give(Move(("Hero#0", "Hero#1"), (9, 0)))
    rts.step(ticks=30)
    with bpy.context.temp_override(selected_objects=[hero, data.objects["Hat"]]):
        bpy.ops.object.delete()
    rts.step(ticks=5)
    watched = preview.world.state_hash()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "take.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert set(bpy.context.scene.objects.keys()) == {"Ground", "Other"}
    preview = play(20)
    assert sum("Hat" in name for name, _ in meshes()) == 3
    rts.step(ticks=15)
    assert preview.world.state_hash() == watched and not any("Hat" in name for name, _ in meshes())


def test_an_edit_before_an_earlier_one_keeps_both_and_the_whole_take(sped_up):
    rts.stop()
    preview = play(30)
    fill(sped_up.rts.unit_type, speed=4, health=50)
    rts.step(ticks=75)
    watched = preview.world.state_hash()
    assert preview.world.unit("Hero").health == 50
    rts.stop()
    assert listed()[1:] == ["1 Hero: speed 4, health 50", "3 Hero: speed 8"] and take().duration == 4
    assert play(105).world.state_hash() == watched and x_after(1) < 2.1


def test_taking_over_before_an_edit_keeps_the_past_and_goes_on_with_the_scenes_value(sped_up):
    rts.seek(seconds=1)
    rts.take_over()
    rts.step(ticks=30)
    watched = session.current.preview.world.unit("Hero").position[0]
    assert listed()[1] == "1 Hero: speed 8" and 8 < watched == x_after(2) < 10


def test_an_army_stands_as_it_did_before_its_radius_was_edited(hero):
    rts.spawn(count=9)
    preview = play(10)
    hero.rts.unit_type.radius = 0.9
    rts.step(ticks=10)
    watched = preview.world.state_hash()
    rts.stop()
    assert play(20).world.state_hash() == watched


def test_a_drag_beyond_the_open_ground_replays_alike(tmp_path):
    tag("UNIT", box("Hero"))
    rock = tag("OBSTACLE", box("Rock", 4, 0.2))
    preview = play(10)
    rock.location.x = 90
    rts.step(ticks=1)
    bounds = preview.world.scenario.terrain.bounds
    rts.stop()
    assert exported(tmp_path).terrain.bounds == bounds


def test_import_keeps_edits_of_types_members_and_rules(tmp_path):
    units = [{"id": f"ant#{n}", "position": [0, 2 * n], "type": "ant"} for n in range(3)]
    units += [{"id": "own", "position": [0, -4], "type": "ant", "speed": 1}]
    edits = [
        {"unit_types": {"ant": {"speed": 5}}},
        {"remove": ["ant#1"], "stock": {"blue": {"wood": 3}}},
        {"units": [units[0] | {"type": "snail"}], "unit_types": {"snail": {"speed": 0.5}}},
    ]
    orders = [{"units": [unit["id"]], "move": [40, unit["position"][1]]} for unit in units]
    orders += [{"time": 1 + n, "edit": edit} for n, edit in enumerate(edits)]
    scenario = {"format": 1, "terrain": {"bounds": [[-50, -50], [50, 50]]}, "units": units, "orders": orders}
    (path := tmp_path / "edits.json").write_text(json.dumps(scenario | {"unit_types": {"ant": {"speed": 2}}}))
    rts.import_scenario(filepath=str(path))
    expected, found = World(load_scenario(path)), play(150).world
    expected.run(5)
    assert found.stock == expected.stock and found.alive == expected.alive == {"blue": 3}
    for unit in units:
        assert found.unit(unit["id"]).position == pytest.approx(expected.unit(unit["id"]).position, abs=1e-3)


def test_an_exported_take_comes_back_on_to_its_own_scene(busy, tmp_path):
    data.objects["Hero"].rts.unit_type.speed = 5
    drag()
    delete("Wall")
    rts.step(ticks=120 - busy.world.tick)
    watched = busy.world.state_hash()
    rts.stop()
    exported(tmp_path)
    rts.remove_take()
    rts.import_scenario(filepath=str(tmp_path / "exported.json"), into="TAKE")
    assert play(120).world.state_hash() == watched


@pytest.mark.parametrize("role", ["OBSTACLE", "FACTORY", "STORE"])
def test_scenery_that_is_tagged_as_a_unit_during_play_becomes_one_at_that_time(hero, role):
    golem = tag(role, box("Golem", 9))
    preview = play(30)
    tag("UNIT", golem)
    rts.step(ticks=30)
    assert "Golem" in preview.world.units.row
    assert rts.seek(seconds=0.5) == {"FINISHED"} and "Golem" not in preview.world.units.row
    rts.stop()
    assert play(60).world.unit("Golem").health > 0


def test_a_file_of_format_4_keeps_its_edit_its_floor_and_its_road(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_4.blend"))
    assert bpy.context.scene.rts.file_format == 4
    rts.export_scenario(filepath=str(tmp_path / "take.json"))
    scenario = load_scenario(tmp_path / "take.json")
    assert scenario.orders[0].move == (10, 0, 0) and set(scenario.terrain.mesh.speeds) == {1, 1.5}
    assert x_after(2) == pytest.approx(2 + 4, abs=0.5)
