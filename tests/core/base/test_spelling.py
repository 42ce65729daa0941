"""Names that differ only in case, spaces or Unicode form."""

import json
import unicodedata

import pytest

from rts_addon.core import (
    Factory,
    JobType,
    Move,
    Problem,
    Research,
    Stance,
    Store,
    Target,
    Unit,
    UnitType,
    World,
    build_world,
    load_scenario,
    parse_scenario,
)
from rts_addon.core.base.schema import encode
from rts_addon.core.base.teams import team_colour
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.scenes import scenario, unit
from tests.samples import SCENARIO_SAMPLES

REFERENCES = {"type", "job", "jobs", "offers", "abilities", "ability", "formation", "units", "target", "on"}
REFERENCES |= {"research", "children", "unlocks", "unit_types", "stance", "kind", "figure", "remove", "needs"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("blue", "Blue"),
        ("blue", " blue\u00a0"),
        ("Team 1", "team1"),
        ("r\u00f6d", "RO\u0308D"),
        ("Stra\u00dfe", "STRASSE"),
        ("red", "\uff52\uff45\uff44\u200b"),
    ],
)
def test_two_spellings_are_one_team(first, second):
    world = build_world(
        Unit("a", (0, 0), team=first),
        Unit("b", (2, 0), team=second),
        stock={first: {"wood": 1}, second: {"Wood ": 2}},
    )
    assert not world.run(3).of("health")
    assert (world.alive, world.stock) == ({first: 2}, {first: {"wood": 3}})
    assert world.alive[second] == 2 and world.stock.get(second)["WOOD"] == 3
    assert team_colour(first) == team_colour(second)


def test_teams_that_differ_in_a_letter_still_fight():
    world = build_world(Unit("a", (0, 0), team="r\u00f6d"), Unit("b", (2, 0), team="rod"))
    assert world.run(3).of("health")


def test_a_name_with_one_spelling_keeps_it():
    tree = Factory("oak", "chop_wood", (2, 0), amount=5, resource="Oak Wood")
    world = build_world(Unit("a", (0, 0), team="Blue"), tree, Store("barn", (-3, 0), team="Blue"))
    world.give(Target(("a",), "oak"))
    world.run_until(lambda: world.stock["Blue"])
    assert json.dumps([world.stock, world.alive]) == '[{"Blue": {"Oak Wood": 5}}, {"Blue": 1}]'


def test_orders_and_edits_take_the_spellings_of_the_play():
    world = build_world(Unit("Ada", (0, 0), team="Blue"), research={"iron_tools": {"time": 0}})
    assert world.give(Research("Iron Tools")) == Research("iron_tools", "Blue")
    assert world.give(Move((" ada",), (1, 1), formation="Wedge")) == Move(("Ada",), (1, 1), formation="wedge")
    assert world.give(Stance(("ADA",), "Hold")) == Stance(("Ada",), "hold")
    world.give(Edit(LevelEdit(units=(Unit("ada", (0, 0), team="BLUE", health=7),))))
    world.run(0.2)
    assert world.alive == {"Blue": 1} and world.unit("ada").health == 7
    assert world.research("blue")["iron_tools"].status == "done"


def test_stock_pays_for_a_built_in_job_however_it_is_spelt():
    site = Factory("hut", "Build", (2, 0), amount=5)
    world = build_world(Unit("a", (0, 0)), site, stock={"BLUE": {"Wood": 25}}, orders=[Target(("a",), "Hut")])
    assert world.run(5).of("built") and world.stock == {"blue": {"wood": 5}}


def test_facts_chain_however_they_are_spelt():
    jobs = {
        "dig": JobType("Bait in hand", ("Target in reach",)),
        "angle": JobType(
            "RESOURCE IN HAND", ("target in reach ", "bait  in hand"), "Harvest", resource="fish"
        ),
    }
    sites = Factory("mud", "dig", (3, 3)), Factory("pond", "angle", (6, 0)), Store("barn", (-3, 0))
    world = build_world(Unit("a", (0, 0)), *sites, job_types=jobs, orders=[Target(("a",), "pond")])
    world.step()
    assert "dig" in world.unit("a").job_vector and world.rules.job_types["angle"].state == "harvest"


def sloppy(value, is_reference=False):
    if isinstance(value, dict):
        return {key: sloppy(item, key in REFERENCES) for key, item in value.items()}
    if isinstance(value, list):
        return [sloppy(item, is_reference) for item in value]
    if is_reference and isinstance(value, str):
        return unicodedata.normalize("NFD", value.upper().replace("_", " ")) + " "
    return value


@pytest.mark.parametrize("sample", ["format_1.json", "whole_game.json"])
def test_every_reference_of_a_sample_may_be_sloppy(sample):
    data = json.loads((SCENARIO_SAMPLES / sample).read_text("utf-8"))
    assert sloppy(data) != data
    assert encode(parse_scenario(sloppy(data))) == encode(parse_scenario(data))


def test_definitions_that_differ_in_case_stay_apart_and_a_third_spelling_is_ambiguous():
    kinds = {"Elf": UnitType(health=1), "elf": UnitType(health=2)}
    world = build_world(Unit("Rock", (0, 0), "Elf"), Unit("rock", (3, 0), "elf"), unit_types=kinds)
    assert (world.unit("Rock").health, world.unit("rock").health) == (1, 2)
    with pytest.raises(Problem, match="'ROCK' could be 'Rock' or 'rock'"):
        world.give(Move(("ROCK",), (1, 1)))
    with pytest.raises(Problem, match="'ELF' could be 'Elf' or 'elf'"):
        build_world(Unit("a", (0, 0), "ELF"), unit_types=kinds)


def test_an_own_rule_replaces_a_shipped_one_unless_both_are_used():
    kinds = {"Worker": UnitType(health=7)}
    assert build_world(Unit("a", (0, 0), "worker"), unit_types=kinds).unit("a").health == 7
    both = build_world(Unit("a", (0, 0), "worker"), Unit("b", (3, 0), "Worker"), unit_types=kinds)
    assert both.unit("a").health != both.unit("b").health == 7


def test_a_preset_is_found_as_macos_stores_it(tmp_path):
    (folder := tmp_path / "presets" / "unit_types").mkdir(parents=True)
    (folder / "Ja\u0308ger.JSON").write_text('{"format": 1, "unit_type": {"health": 7}}')
    (folder / "._Ja\u0308ger.JSON").write_bytes(b"\0\5\26\7")
    (tmp_path / "s.json").write_text(json.dumps(scenario(unit("a", type="j\u00e4ger"))))
    assert World(load_scenario(tmp_path / "s.json")).unit("a").health == 7


def test_a_built_in_result_and_a_usual_state_may_be_capitalised():
    assert JobType("Resource in hand", resource="fish").result == "resource in hand"
    level = parse_scenario(scenario(unit_types={"elf": {"clips": {"Walk ": {"length": 2}}}}))
    assert level.unit_types["elf"].clips["walk"].length == 2
