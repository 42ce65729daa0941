import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.storage.research_links import outline
from bl_ext.user_default.rts_preview.core.movement.formations.shapes import FormationType
from bl_ext.user_default.rts_preview.core.scenario.orders import Move, Research, Target, Use
from bl_ext.user_default.rts_preview.core.scenario.rules.abilities import Ability
from bl_ext.user_default.rts_preview.core.scenario.rules.job_types import JobType
from bl_ext.user_default.rts_preview.core.scenario.rules.research import Topic, Upgrade
from bl_ext.user_default.rts_preview.core.scenario.rules.skills import Effect, Skill
from bl_ext.user_default.rts_preview.ui.properties.common import searches

from tests.blender.support.making import box, curve, entry, exported, fill, ground, play, rule, select, tag
from tests.blender.support.making import problems as all_problems
from tests.blender.support.village import village
from tests.samples import BLEND_SAMPLES

SAMPLE = BLEND_SAMPLES / "village.blend"


def problems():
    return [text for text in all_problems() if "has no actions" not in text]


def named(name):
    return bpy.data.objects[name]


def step(seconds=0.1):
    bpy.ops.rts.step(ticks=round(30 * seconds))


@pytest.mark.parametrize("source", ["panels", "sample"])
def test_every_setting_reaches_the_scenario(source, tmp_path):
    village() if source == "panels" else bpy.ops.wm.open_mainfile(filepath=str(SAMPLE))
    assert problems() == []
    scenario = exported(tmp_path)
    assert scenario.perception.obstacles_block_sight and scenario.stock == {"blue": {"wood": 50}}
    bait = ("bait in hand",)
    assert scenario.job_types == {
        "dig_bait": JobType("bait in hand", state="mine"),
        "angle": JobType(
            "resource in hand",
            ("target in reach", *bait),
            "harvest",
            "",
            "trout",
            bait,
            {"wood": 1},
            pace=0.8,
        ),
    }
    effects = Effect("damage", 12), Effect("slow", seconds=2, factor=0.25)
    assert scenario.abilities == {
        "frost": Ability("area", effects, "", "F", 4, 7, 2.5, "enemies", "skill", True)
    }
    assert scenario.formations == {"pairs": FormationType("column", 2, 1.1)}
    assert scenario.research == {
        "tools": Topic("", ("ice",), {"wood": 5}, 1, (Upgrade("damage", 2, 1, ("Bowman",)),)),
        "ice": Topic(unlocks=("frost",)),
    }
    bow = scenario.unit_types["Bowman"]
    assert (bow.range, bow.projectile_speed, bow.cooldown, bow.fires_on_the_move) == (6, 11, 1.5, True)
    assert bow.walks_through_friends == (source == "panels")  # the sample does not store it
    assert (bow.stance, bow.jobs, bow.offers, bow.abilities) == (
        "hold",
        ("build",),
        ("repair",),
        ("frost", "teleport"),
    )
    assert bow.effects == (Effect("damage_over_time", 2, 4),)
    assert bow.skills == (Skill(30, 0.5, 7, "volley", 2, (Effect("slow"),)),)
    units = {unit.id: unit for unit in scenario.units}
    assert set(units) == {"Worker", "Archer", "Elder", "Raider", "Cart"}
    assert (units["Worker"].health_share, units["Worker"].stance, units["Worker"].offers) == (
        0.5,
        "passive",
        None,
    )
    assert (units["Elder"].offers, units["Raider"].team) == (("follow",), "red")
    assert units["Cart"].route == ((-10, -10), (10, -10), (10, -20), (-10, -10))
    assert scenario.unit_types[units["Cart"].type].caravan_range == 70
    sites = {site.id: site for site in scenario.factories}
    tree = sites["Tree"]
    assert (tree.amount, tree.per_stroke, tree.places, tree.drops_chunks, tree.resource) == (
        40,
        4,
        2,
        True,
        "oak",
    )
    assert (sites["Nugget"].resource, sites["Hut"].cost, sites["Ruin"].job) == ("gold", {"wood": 7}, "repair")
    assert named("Tree").rts.leaves.name == "Stump" and len(sites) == 6


def test_a_job_of_ones_own_is_chained_and_a_building_is_paid_for():
    village()
    named("Cart").rts.route = None
    world = play().world
    world.give(Target(("Worker",), "Pond"))
    world.give(Target(("Archer",), "Hut"))
    step(30)
    assert world.stock["blue"] == {"wood": 42, "trout": 5} and world.sites.factories["Hut"].finished


def test_edits_take_effect_during_play():
    settings = village()
    world, bow = play().world, named("Archer").rts.unit_type
    settings.abilities["Frost"].cooldown, settings.stock[0].amount, bow.range = 9, 80, 3
    settings.formations[0].files, settings.job_types["Angle"].pace = 5, 0.5
    settings.obstacles_block_sight, named("Tree").rts.places = False, 6
    rule("ABILITIES", "Teleport", cooldown=1)
    rule("RESEARCH", "Steel")
    named("Worker").rts.route = curve("Path", "POLY", [(-4, 0), (-4, -6)])
    step(4)
    rules = world.rules
    assert (rules.abilities["frost"].cooldown, rules.abilities["teleport"].cooldown) == (9, 1)
    assert (rules.formations["pairs"].files, rules.job_types["angle"].pace) == (5, 0.5)
    assert (world.stock["blue"], world.units.range[world.units.row["Archer"]]) == ({"wood": 80}, 3)
    assert not world.game.perception.settings.obstacles_block_sight
    assert world.sites.factories["Tree"].places == 6 and "steel" in world.research("blue")
    assert world.unit("Worker").position[1] == pytest.approx(-6, abs=0.2)
    bpy.ops.rts.remove_rule(kind="ABILITIES", name="Teleport")
    step()
    assert rules.abilities["teleport"].cooldown == 5 and "Teleport" in bow.abilities


def test_renaming_breaks_nothing_even_during_play(tmp_path):
    settings = village()
    world, archer = play().world, named("Archer")
    world.give(Research("tools"))
    step(2)
    settings.research["Tools"].name, settings.research["Ice"].name = "Smithy", "Tools"
    settings.abilities[0].name, settings.job_types["Angle"].name = "Cold Snap", "Net"
    archer.rts.unit_type.name = "Ranger"
    step()
    assert [(s.label, s.status) for s in world.research("blue").values()] == [
        ("Smithy", "done"),
        ("Tools", "available"),
    ]
    assert world.units.damage[world.units.row["Archer"]] == 21
    bpy.ops.rts.stop()
    scenario = exported(tmp_path)
    assert problems() == [] and scenario.unit_types["Ranger"].abilities == ("cold_snap", "teleport")
    assert (scenario.research["smithy"].children, scenario.research["tools"].unlocks) == (
        ("tools",),
        ("cold_snap",),
    )
    assert scenario.research["smithy"].upgrades[0].unit_types == ("Ranger",)
    assert "net" in [site.job for site in scenario.factories]


def test_a_takes_orders_follow_a_rename(tmp_path):
    settings, preview = village(), play()
    for order in (
        Research("tools"),
        Use(("Archer",), "frost", (0, 0)),
        Move(("Worker",), (1, 1), formation="pairs"),
    ):
        preview.give(order)
    step()
    bpy.ops.rts.stop()
    settings.research[0].name, settings.abilities[0].name, settings.formations[0].name = "A", "B", "C"
    research, use, move = exported(tmp_path).orders
    assert (research.research, use.ability, move.formation) == ("a", "b", "c")


def test_a_cost_on_a_library_override_survives_saving(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "lib.blend"), {tag("FACTORY", box("Hut"), job="BUILD")})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "lib.blend" / "Object"), filename="Hut")
    hut = named("Hut").override_create(remap_local_usages=True)
    hut.override_library.is_system_override = False
    entry(fill(hut.rts, use_cost=True, places=3).cost, name="stone", amount=4)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    (site,) = exported(tmp_path).factories
    assert (site.places, site.cost) == (3, {"stone": 4})


def test_a_rename_spares_another_scene_that_shares_the_units(tmp_path):
    village()
    first, second = bpy.context.scene, bpy.context.scene.copy()
    first.rts.abilities[0].name = "Hail"
    assert exported(tmp_path).unit_types["Bowman"].abilities[0] == "hail"
    bpy.context.window.scene = second
    assert exported(tmp_path).unit_types["Bowman"].abilities[0] == "frost"


def test_names_stay_apart_and_are_never_empty():
    for name in ("Fire Ball", "fire_ball", ""):
        rule("ABILITIES", name)
    abilities = bpy.context.scene.rts.abilities
    abilities[0].name = " "
    assert abilities.keys() == ["Fire Ball", "fire_ball 2", "Ability"]


def test_a_link_that_makes_a_cycle_is_refused_with_its_topics_named():
    topics = village().research
    bpy.ops.rts.add_rule(kind="RESEARCH", name="Snow", parent="Ice")
    with pytest.raises(RuntimeError, match="Tools > Ice > Snow > Tools"):
        bpy.ops.rts.link_topics(parent="Snow", child="Tools")
    assert not topics["Snow"].children
    entry(topics["Snow"].children, name="Tools")
    assert "Tools > Ice > Snow > Tools" in problems()[0] and len(play().world.research("blue")) == 3
    bpy.ops.rts.remove_rule(kind="RESEARCH", name="Ice")
    assert problems() == [] and not topics["Tools"].children


def test_the_tree_reads_from_the_top_with_each_topic_once():
    links = {"d": [], "b": ["d"], "a": ["b", "c"], "c": [], "e": ["d"]}
    rows = [("a", (0, [])), ("b", (1, [])), ("d", (2, ["e"])), ("c", (1, [])), ("e", (0, []))]
    assert list(outline(links).items()) == rows


def hide_stores(_settings):
    named("Barn").rts.role = named("Cart").rts.role = "OBSTACLE"


FAULTS = {
    "Job Type Angle: cannot be planned. Angle needs 'bat in hand'": lambda s: fill(
        s.job_types["Angle"].needs[1], name="bat in hand"
    ),
    "Job Type Angle: this job yields something": lambda s: fill(s.job_types["Angle"], resource=""),
    "Job Type Carry: the game needs this name": lambda s: fill(s.job_types["Angle"], name="Carry"),
    "Pond: gives the job type 'Angle', which": lambda s: bpy.ops.rts.remove_rule(
        kind="JOB_TYPES", name="Angle"
    ),
    "Pond: Angle needs Dig Bait first": lambda s: fill(named("Mud").rts, role="NONE"),
    "Tree: gives Chop Wood, which no unit takes": lambda s: (
        select(named("Worker")),
        bpy.ops.rts.take_job(job="Chop Wood", takes=False),
    ),
    "Tree: lies off the landscape": lambda s: fill(named("Tree"), location=(50, 0, 1)),
    "Tree: lies deep in the obstacle Lake": lambda s: (
        fill(named("Tree"), location=(-20, 20, 1)),
        tag("OBSTACLE", box("Lake", -20, 20, (9, 9, 1))),
    ),
    "No unit that takes Gather or Angle or Chop Wood has a store": hide_stores,
    "Archer: has the ability 'Frots'": lambda s: fill(
        named("Archer").rts.unit_type.abilities[0], name="Frots"
    ),
    "Archer: offers Mine": lambda s: fill(named("Archer").rts.unit_type.offers[0], name="Mine"),
    "Ability Frost: an ability with no effects": lambda s: (s.abilities[0].effects.clear(), fill(s, seed=1)),
    "Frost and Teleport share the hotkey T": lambda s: fill(s.abilities[0], hotkey="T"),
    "Cart: has the route Dot": lambda s: fill(named("Cart").rts, route=curve("Dot", "POLY", [(0, 0)])),
    "Team bleu has a starting stock": lambda s: fill(s.stock[0], team="bleu"),
    "Topic Tools: upgrades the unit type 'Bowman'": lambda s: (
        select(named("Archer")),
        bpy.ops.rts.new_unit_type(),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_listed_once_and_the_rest_plays(fault):
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE))
    FAULTS[fault](bpy.context.scene.rts)
    (listed,) = problems()
    assert listed.startswith(fault) and play(3).world.tick == 3


def test_the_caravan_counts_as_a_store():
    village()
    named("Barn").rts.role = "NONE"
    assert problems() == []


def test_a_type_with_all_four_jobs_takes_new_ones_until_it_refuses_them(tmp_path):
    unit_type = tag("UNIT", box("A")).rts.unit_type
    assert exported(tmp_path).unit_types["A"].jobs is None
    bpy.ops.rts.take_job(job="Mine", takes=False)
    assert exported(tmp_path).unit_types["A"].jobs == (
        "build",
        "chop_wood",
        "fish",
        "gather",
        "harvest",
        "repair",
    )
    bpy.ops.rts.take_job(job="Mine")
    unit_type.jobs = {"MINE"}
    assert exported(tmp_path).unit_types["A"].jobs == ("mine",)


def test_the_fields_suggest_the_scenes_own_words():
    job = village().job_types["Angle"]

    def suggested(search):
        return [item if isinstance(item, str) else item[0] for item in search(job, bpy.context, "")]

    assert {"trout", "oak", "gold", "minerals"} < set(suggested(searches.resources))
    assert suggested(searches.needs)[0] == "target in reach" and suggested(searches.remembered) == [
        "bait in hand"
    ]
    assert "bait in hand" in suggested(searches.results) and "chop" in suggested(searches.states)
    assert suggested(searches.offers) == ["Repair", "Follow", "Caravan"]
    assert {"Frost", "Heal Unit"} < set(suggested(searches.abilities)) and "Dig Bait" in suggested(
        searches.jobs
    )


def test_a_stump_that_is_filed_under_its_tree_takes_no_ground(tmp_path):
    ground()
    tag("UNIT", box("A", -5))
    tree, stump = tag("FACTORY", box("Tree"), job="CHOP_WOOD"), box("Stump", 9)
    stump.parent, tree.rts.leaves = tree, stump
    assert exported(tmp_path).factories[0].radius == pytest.approx(0.707, abs=0.01)


def test_entries_and_links_are_removed_by_their_buttons():
    settings = village()
    effects = settings.abilities[0].effects
    bpy.ops.rts.remove_entry(path=effects.path_from_id(), index=0)
    with pytest.raises(RuntimeError, match="no such entry"):
        bpy.ops.rts.remove_entry(path=effects.path_from_id(), index=1)
    bpy.ops.rts.unlink_topics(parent="tools", child="ice")
    bpy.ops.rts.link_topics(parent="ice", child="tools")
    assert [effect.kind for effect in effects] == ["SLOW"]
    assert [topic.children.keys() for topic in settings.research] == [[], ["Tools"]]


def test_an_archer_sees_as_far_as_it_shoots_unless_it_is_told_otherwise():
    ground()
    archer = tag("UNIT", box("Archer"))
    tag("FACTORY", box("Foe", 20), job="ATTACK")
    bpy.ops.rts.new_unit_type()
    fill(archer.rts.unit_type, attack="RANGED", range=22, stance="HOLD")
    assert play(90).world.unit("Foe").health < 100
    archer.rts.unit_type.vision = 5
    assert archer.rts.unit_vision == 5


def test_a_state_is_named_in_any_case_and_what_names_it_follows_a_rename(tmp_path):
    monk = tag("UNIT", box("Monk"))
    bpy.ops.rts.add_state(name="Deep Bow")
    nun = tag("UNIT", box("Nun", 3))
    bpy.ops.rts.new_unit_type()
    unit_types = [monk.rts.unit_type, nun.rts.unit_type]
    skill = entry(unit_types[0].skills, state="deep bow")
    job, ability = rule("JOB_TYPES", "Pray", state="DEEP BOW"), rule("ABILITIES", "Smite", state="Deep Bow")
    rule("JOB_TYPES", "Dig", state="Mine")
    scenario = exported(tmp_path)
    assert [scenario.job_types[key].state for key in ("pray", "dig")] == ["Deep Bow", "mine"]
    assert [each.state for kind in scenario.unit_types.values() for each in kind.skills] == ["Deep Bow"]
    unit_types[0].wiring["Deep Bow"].title = "Kneel"
    assert (skill.state, ability.state) == ("Kneel", "Deep Bow")  # which the nun still shows
    unit_types[1].wiring["Deep Bow"].title = "Kneel"
    assert job.state == ability.state == "Kneel"
    unit_types[0].wiring["Kneel"].title = "kneel"
    assert skill.state == "kneel"
