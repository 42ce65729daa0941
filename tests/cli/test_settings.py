"""A `--set` or `--vary` takes effect, or is refused."""

import csv
import json

import pytest

from rts_addon.cli.main import main
from rts_addon.cli.settings import parse_setting
from rts_addon.core import Problem, parse_scenario
from rts_addon.core.editing.variants import ScenarioSource
from tests.core.scenes import scenario, unit

HERE = {"id": "f", "position": [5, 5]}


def varied(data, *settings, presets=None):
    [result] = ScenarioSource.parse(data, presets).checked([list(map(parse_setting, settings))])
    return result


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ({"type": "berry_bush"}, {}),
        ({"type": "building_site", "amount": 7}, {"amount": 7}),
        ({"job": "harvest", "amount": 7, "resource": "nuts", "radius": 2}, {"radius": 2}),
    ],
)
def test_a_job_factory_takes_a_new_type(written, kept):
    data = scenario(factories=[HERE | written])
    wanted = parse_scenario(scenario(factories=[HERE | {"type": "mineral", "places": 9} | kept]))
    assert varied(data, "factories.f.places=9", "factories.f.type=mineral").factories == wanted.factories


def test_a_job_factory_is_selected_by_its_type():
    data = scenario(factories=[HERE | {"type": "tree"}])
    [tree] = varied(data, "factories.type:tree.amount=3", "factories.F.cost.wood=1").factories
    assert (tree.job, tree.amount, tree.cost) == ("chop_wood", 3, {"wood": 1})


def test_names_in_a_key_may_be_spelt_otherwise():
    units = unit("a", type="Worker", team="Red Team"), unit("b", 3, team="red team", type="archer")
    data = scenario(*units, unit_types={"Worker": {}}, stock={"Red Team": {"wood": 1}})
    result = varied(
        data, "units.team:RED TEAM.health=5", "stock.red team.Wood=9", "unit_types.worker.speed=7"
    )
    assert [each.health for each in result.units] == [5, 5] and result.stock == {"Red Team": {"wood": 9}}
    assert {name: each.speed for name, each in result.unit_types.items()} == {"Worker": 7}
    assert {each.damage for each in varied(data, "unit_types.*.damage=1").unit_types.values()} == {1}
    assert set(varied(data, "unit_types.*.damage=1").unit_types) == {"Worker", "archer"}


def test_a_preset_beside_the_scenario_can_be_chosen_and_changed(tmp_path):
    (tmp_path / "unit_types").mkdir()
    (tmp_path / "unit_types" / "archer.json").write_text('{"format": 1, "unit_type": {"health": 7}}')
    result = varied(scenario(unit("a")), "units.a.type=archer", "unit_types.archer.speed=1", presets=tmp_path)
    assert (result.unit_types["archer"].health, result.unit_types["archer"].speed) == (7, 1)


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("unit_types.archer.range=4", "nothing in the scenario uses 'archer'"),
        ("unit_types.healer.speed=4", "Set units.type:healer.speed"),
        ("abilities.poison_cloud.cooldown=1", "nothing in the scenario uses"),
        ("job_types.mine.resource=gold", "Set factories.job:mine.resource"),
        ("stock.bleu.wood=9", 'The nearest is "blue"'),
        ("movement.classic_target_weight=2", "movement.steering=classic"),
        ("units.ROCK.speed=1", "could be 'Rock' or 'rock'"),
    ],
)
def test_a_setting_without_effect_is_refused(setting, named):
    units = unit("Rock", type="healer", speed=1), unit("rock", 3)
    data = scenario(*units, factories=[HERE | {"job": "mine", "resource": "ore"}])
    with pytest.raises(Problem, match=named):
        varied(data, setting)
    assert varied(data, "abilities.heal_unit.cooldown=1").abilities["heal_unit"].cooldown == 1


@pytest.fixture
def sweep(tmp_path):
    def rows(*options):
        (tmp_path / "s.json").write_text(json.dumps(scenario(unit("a"), duration=0.1)))
        assert main(["sweep", str(tmp_path / "s.json"), "--out", str(tmp_path / "t.csv"), *options]) == 0
        return list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))

    return rows


@pytest.mark.parametrize(
    ("options", "seeds", "jitter"),
    [
        (["--vary=seed=1,2"], ["1", "2"], "0.25"),
        (["--vary=seed=10", "--vary=seed=20", "--seeds=2"], ["10", "11", "20", "21"], "0.25"),
        (["--seeds=2", "--set=jitter=0", "--set=seed=5"], ["5", "6"], "0.0"),
    ],
)
def test_seeds_get_jitter_unless_it_is_set(sweep, capsys, options, seeds, jitter):
    assert [(row["seed"], row["jitter"]) for row in sweep(*options)] == [(seed, jitter) for seed in seeds]
    assert not capsys.readouterr().err


def test_a_setting_needs_an_effect_in_only_one_combination(sweep):
    assert len(sweep("--set=unit_types.archer.health=5", "--vary=units.a.type=archer,worker")) == 2


def test_a_sweep_names_a_key_that_changed_nothing(sweep, capsys):
    sweep("--vary=units.a.damage=1,2", "--vary=units.a.health=1,2")
    assert (
        capsys.readouterr().err == "rts: warning: every value of units.a.damage gave exactly the same play.\n"
    )
