import json

import numpy as np
import pytest

from rts_addon.core import Move, Problem, World, load_scenario, parse_scenario
from rts_addon.core.base.schema import encode
from rts_addon.core.scenario.presets import KINDS, read_preset, shipped, write_preset
from tests.core.scenes import refusal, run, scenario, squad, unit, world_of
from tests.samples import SCENARIO_SAMPLES


def test_every_shipped_preset_plays_by_name():
    assert set(shipped("unit_types")) == {
        *("worker", "soldier", "archer", "healer", "elder", "drone", "giant"),
        *("horse", "cart", "tank", "boat", "bird"),
    }
    units = [unit(name, 3 * n, type=name) for n, name in enumerate(shipped("unit_types"))]
    factories = [
        {"id": name, "type": name, "position": [3 * n, 9]} for n, name in enumerate(shipped("factories"))
    ]
    orders = [{"units": ["worker"], "target": name, "queue": True} for name in shipped("factories")]
    orders += [
        {"units": ["elder", "giant"], "move": [0, -9], "formation": name} for name in shipped("formations")
    ]
    tables = {kind: encode(shipped(kind)) for kind in ("unit_types", "job_types", "abilities", "formations")}
    world = world_of(*units, factories=factories, orders=orders, research="village", **tables)
    run(world, 1)
    assert world.sites.factories["tree"].spec.places == 3


def test_a_factorys_own_keys_win_over_its_presets():
    (tree,) = parse_scenario(
        scenario(factories=[{"id": "t", "type": "tree", "position": [0, 0], "amount": 7}])
    ).factories
    assert (tree.job, tree.amount, tree.drops_chunks) == ("chop_wood", 7, True)
    assert "factories[0].type" in refusal(factories=[{"id": "t", "type": "tre", "position": [0, 0]}])


@pytest.mark.parametrize(("formation", "files", "spacing"), [("phalanx", 8, 1.15), ("single_file", 1, 1.5)])
def test_a_formation_preset_sets_the_files_and_the_spacing(formation, files, spacing):
    names, units = squad(16)
    world = world_of(*units)
    world.give(Move(names, (20, 0), formation=formation, facing=0))
    run(world, 20)
    assert np.ptp(world.units.position, axis=0) == pytest.approx(
        np.array([16 / files - 1, files - 1]) * spacing, abs=0.2
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_preset_reads_back_the_same(kind, tmp_path):
    for preset in shipped(kind).values():
        write_preset(tmp_path / "it.json", kind, preset)
        assert read_preset(tmp_path / "it.json", kind) == preset


def saved(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-16")
    return folder / name


def test_a_scenario_uses_the_presets_beside_it_and_a_broken_one_harms_only_its_users(tmp_path):
    saved(tmp_path, "presets/unit_types/Häxa.json", {"format": 1, "unit_type": {"abilities": ["hex"]}})
    saved(
        tmp_path,
        "presets/abilities/hex.json",
        {"format": 1, "ability": {"target": "self", "effects": [{"kind": "heal"}]}},
    )
    saved(tmp_path, "presets/unit_types/ogre.json", '{"format": 1, "unit_')
    world = World(load_scenario(saved(tmp_path, "level.json", scenario(unit("a", type="Häxa")))))
    assert [ability.name for ability in world.abilities(("a",))] == ["hex"]
    with pytest.raises(Problem, match=r"ogre\.json: is not valid JSON"):
        load_scenario(saved(tmp_path, "level.json", scenario(unit("a", type="ogre"))))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"format": 2, "unit_type": {"wings": 2}}, "format: 2 is newer"),
        ({"unit_type": {}}, "format"),
        ({"format": 1, "ability": {}}, "lacks the key unit_type"),
        ({"format": 1, "unit_type": {"sped": 2}}, 'unit_type.sped: unknown key. The nearest is "speed"'),
        ({"format": 1, "unit_type": {"radius": -1}}, "unit_type.radius"),
        ([], "lacks the key"),
    ],
)
def test_a_broken_preset_names_its_file_and_its_key(content, words, tmp_path):
    with pytest.raises(Problem) as caught:
        read_preset(saved(tmp_path, "mine.json", content), "unit_types")
    assert "mine.json" in str(caught.value) and words in str(caught.value)


def test_the_sample_that_uses_every_part_of_the_game_plays_to_its_end():
    world = World(load_scenario(SCENARIO_SAMPLES / "whole_game.json"))
    kinds = {event.kind for event in run(world, 40)}
    assert {
        "built",
        "dropped",
        "researched",
        "ability",
        "status",
        "death",
    } <= kinds and "problem" not in kinds
    assert world.stock["blue"] == {"wood": 15, "eels": 10} and world.alive == {"blue": 6, "red": 0}
