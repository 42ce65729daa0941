"""`rts check`, `sweep` and `make-test`, what `rts run` writes, and the API for tests."""

import csv
import json
import os
import subprocess
import sys
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

from build import ROOT
from rts_addon.cli.main import main
from rts_addon.cli.settings import parse_setting, parse_variation
from rts_addon.core import Factory, Problem, Target, Unit, build_world
from rts_addon.core.base.file_io import LARGEST_FILE
from rts_addon.core.editing.variants import ScenarioSource
from tests.core.scenes import CAMP, building, factory, scenario, squad, unit

ODD = '=1+1<&"å'
CHOPPING = scenario(
    unit(ODD),
    factories=[factory(x=-3)],
    stores=[CAMP],
    orders=[{"units": [ODD], "target": "oak"}],
    duration=10,
)


@pytest.fixture
def rts(capsys, tmp_path, monkeypatch):
    """Gives what the command printed: its output, or its one line of refusal."""
    monkeypatch.chdir(tmp_path)

    def call(command, data, *options, status=0):
        (tmp_path / "s.json").write_text(json.dumps(data))
        assert main([command, "s.json", *map(str, options)]) == status
        said = capsys.readouterr()
        assert said.err.count("\n") == bool(status) and not list(tmp_path.glob("*.part"))
        return said.err if status else said.out

    return call


def test_the_event_log_is_json_lines(rts, tmp_path):
    rts("run", CHOPPING, "--events", "log.jsonl")
    events = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text("utf-8").splitlines()]
    assert [event["kind"] for event in events[:4]] == ["cut", "cut", "cut", "delivered"]
    assert list(events[3]) == ["time", "tick", "kind", "subject", "amount", "detail"]
    assert list(events[3].values())[3:] == [ODD, 15, "wood"]


def test_an_output_never_replaces_the_scenario(rts, tmp_path):
    assert "overwritten" in rts("run", CHOPPING, "--events", "./s.json", status=2)
    assert json.loads((tmp_path / "s.json").read_text()) == CHOPPING


def test_names_stay_text_in_the_picture(rts, tmp_path):
    rts("run", CHOPPING, "--picture", "tracks.svg")
    picture = ElementTree.parse(tmp_path / "tracks.svg")
    assert {text.text for text in picture.findall("{*}text")} == {ODD, "oak", "camp"}
    assert "neither" in rts("run", CHOPPING, "--picture", "tracks.jpg", status=2)


def test_the_picture_has_the_track_going_round_the_rock_with_north_up(rts, tmp_path):
    orders, rock = [{"units": ["a"], "move": [10, 0]}], [{"position": [0, -1], "radius": 3}]
    rts(
        "run",
        scenario(unit("a", -10, team="red"), orders=orders, obstacles=rock, duration=8),
        "--picture",
        "t.png",
    )
    data = (tmp_path / "t.png").read_bytes()
    pixels = np.frombuffer(zlib.decompress(data[41:-16]), np.uint8).reshape(-1, 1 + 900 * 3)[:, 1:]
    red, green, _ = pixels.reshape(-1, 900, 3)[:, 450].T.astype(int)
    assert np.flatnonzero(red - green > 100).max() < np.flatnonzero((red == 104) & (green == 108)).min()


@pytest.mark.parametrize("data", [scenario(), scenario(unit("a"))])
def test_a_picture_of_nothing_happening_is_still_a_picture(rts, tmp_path, data):
    rts("run", data, "--ticks", 0, "--picture", "t.png")
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(CHOPPING))
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "rts_addon.cli", "run", tmp_path / "s.json", "--ticks", "30"]
    assert json.loads(subprocess.check_output(command, stderr=terminal, cwd=ROOT))["ticks"] == 30
    assert b"30/30 ticks" in os.read(reader, 4096)
    os.close(reader), os.close(terminal)


def test_check_tells_valid_from_invalid_and_warns(rts):
    assert rts("check", CHOPPING) == "s.json: a valid scenario (units 1, factories 1, stores 1, orders 1)\n"
    assert "valid ability preset" in rts(
        "check", {"format": 1, "ability": {"target": "self", "effects": [{"kind": "heal"}]}}
    )
    assert rts("check", scenario(unit("a", speed=-1)), status=2).startswith("rts: s.json: units[0].speed")
    doubtful = {"stores": [], "duration": 0, "obstacles": [{"position": [0, 0], "radius": 1}]}
    said = rts("check", CHOPPING | doubtful | {"job_types": {"pray": {"result": "peace", "needs": ["calm"]}}})
    assert all(words in said for words in ("no store", "never given", "blocked ground", "Pray needs 'calm'"))


def test_check_and_run_know_buildings(rts, tmp_path):
    orders = [
        {"units": [ODD], "target": "oak"},
        {"train": "archer", "building": "hall"},
        {"train": "guard", "building": "hall"},
        {"units": [ODD], "build": "storehouse", "at": [-9, 0]},
    ]
    hall = building(x=-9, store=True, trains=["guard"])
    changes = {"stores": [], "buildings": [hall], "orders": orders, "duration": 1}
    data = CHOPPING | changes | {"unit_types": {"guard": {"cost": {"gold": 1}}}}
    assert [line.partition("warning: ")[2] for line in rts("check", data).splitlines()[1:]] == [
        "orders[1] is refused, since hall does not train Archer",
        "orders[2] is never paid: Guard costs 1 gold, of 0 in all",
        "orders[3] is refused, since Storehouse does not fit there: hall is in the way",
    ]
    summary = json.loads(rts("run", data, "--picture", "p.svg"))
    assert summary["alive"] == {"blue": 1} and summary["buildings"]["hall"]["queue"] == ["guard"]
    assert ">hall</text>" in (tmp_path / "p.svg").read_text("utf-8")


def test_input_past_a_limit_is_refused(rts, tmp_path, capsys):
    assert "units: there are 500,001" in rts("check", scenario(units=[0] * 500_001), status=2)
    assert "terrain.grid" in rts("check", scenario(terrain={"grid": ["." * 4097]}), status=2)
    assert "terrain.cell" in rts("check", scenario(terrain={"grid": ["..."], "cell": 9e6}), status=2)
    assert "terrain.bounds" in rts("check", scenario(terrain={"bounds": [[0, 0], [1, 2e7]]}), status=2)
    assert "units[0].id" in rts("check", scenario(unit("\ud800")), status=2)
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    assert main(["check", "big.json"]) == 2 and "256 MB" in capsys.readouterr().err


def test_a_sweep_tells_who_wins_and_a_row_can_be_run_again(rts, tmp_path):
    duel = scenario(unit("a", team=ODD, health=30), unit("b.001", 2, team="red"), duration=6)
    said = rts("sweep", duel, "--vary", "units.b.001.health=10,90", "--seeds", 2, "--out", "t.csv")
    assert [line.split()[:4] for line in said.splitlines()[1:]] == [
        ["10", "2", "2", "0"],
        ["90", "2", "0", "2"],
    ]
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["seed"], row["winner"]) for row in rows] == [
        ("0", f"'{ODD}"),
        ("1", f"'{ODD}"),
        ("0", "red"),
        ("1", "red"),
    ]
    again = [f"--set={key}={rows[3][key]}" for key in ("units.b.001.health", "seed", "jitter")]
    rts("run", duel, *again, "--events", "log.jsonl")
    death = json.loads((tmp_path / "log.jsonl").read_text("utf-8").splitlines()[-1])
    assert death["time"] == pytest.approx(float(rows[3]["decided at"]), abs=1e-3)


def test_a_sweep_tells_how_much_wood_a_minute(rts):
    said = rts("sweep", CHOPPING, "--vary", "factories.*.amount=5,15").splitlines()
    assert "per minute blue wood" in said[0]
    assert [line.split()[3] for line in said[1:]] == ["30.0", "90.0"]


@pytest.mark.parametrize(
    ("variation", "named"),
    [
        ("units.nobody.speed=1", "there is no 'nobody'"),
        ("movment.turn_rate=3", 'The nearest is "movement"'),
        ("movement.turn_rat=3", 'The nearest is "turn_rate"'),
        ("units.0.speed=1,-1", "units[0].speed"),
        ("duration.x=1", "there is no 'x'"),
        ("seed=0:1e9:1", "no range"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_bad_variation_is_named_before_anything_runs(rts, tmp_path, variation, named):
    assert named in rts("sweep", CHOPPING, "--vary", variation, "--out", "t.csv", status=2)
    assert not (tmp_path / "t.csv").exists()


def test_settings_reach_presets_teams_and_lists():
    plain = ScenarioSource.parse(scenario(unit("a", type="archer"), unit("b", 2, team="red")))
    settings = [
        "unit_types.archer.range=4",
        "units.team:red.position=[5, 5]",
        "stock.red.wood=9",
        "units[0].team=x",
    ]
    varied = plain.variant(list(map(parse_setting, settings)))
    assert (varied.unit_types["archer"].range, varied.unit_types["archer"].cooldown) == (4, 1.5)
    assert (varied.units[1].position, varied.stock, varied.units[0].team) == (
        (5, 5),
        {"red": {"wood": 9}},
        "x",
    )
    assert parse_variation("k=0.1:0.3:0.1")[1] == [0.1, 0.2, 0.3] and parse_variation("k=line,wedge")[1] == [
        "line",
        "wedge",
    ]


def test_a_made_test_passes_and_then_fails_when_the_outcome_changes(rts, tmp_path):
    def passes():
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_s.py"]
        return not subprocess.run(
            command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True
        ).returncode

    level = CHOPPING | {
        "units": [unit(ODD), *squad(3, 20, health=20)[1], *squad(3, 26, prefix="r", team="red")[1]]
    }
    rts("make-test", level)
    assert "hash" not in (tmp_path / "test_s.py").read_text("utf-8") and passes()
    assert "exists already" in rts("make-test", level | {"stores": []}, status=2)
    assert not passes()


def test_a_condition_that_never_holds_says_what_went_wrong():
    world = build_world(
        Unit("a", (0, 0)), Factory("oak", "chop_wood", (2, 0)), orders=[Target(("a",), "oak")]
    )
    with pytest.raises(Problem, match=r"within 6 s\. a: Idle\. At .* no store"):
        world.run_until(lambda: world.stock["blue"], within=6)
    with pytest.raises(Problem, match="delivered"):
        world.run(1).of("deliverd")
    with pytest.raises(Problem, match=r"units\[0\]\.radius"):
        build_world(Unit("a", (0, 0), radius=-1))


def test_a_trigger_ends_a_run_and_its_winner_is_reported(rts, tmp_path):
    race = scenario(
        unit("ada"),
        duration=2,
        orders=[{"units": ["ada"], "move": [30, 0]}],
        triggers={
            "goal": {"when": [{"enter": {"position": [8, 0]}}], "then": [{"winner": "blue"}]},
            "typo": {"when": [{"dies": "adda"}]},
        },
    )
    summary = json.loads(rts("run", race, "--trace", "t.npz", "--picture", "p.png"))
    assert summary["winner"] == "blue" and 30 < summary["ticks"] < 45
    assert len(np.load(tmp_path / "t.npz")["position"]) == summary["ticks"] + 1
    assert summary["problems"][0].startswith("typo: ")
    assert json.loads(rts("run", race, "--ticks", 50))["ticks"] == 50
    assert "warning: trigger typo: there is no unit, building or spawn 'adda'" in rts("check", race)
    table = rts("sweep", race, "--vary", "triggers.goal.when.0.enter.radius=1,5", "--jobs", 1).splitlines()
    assert "wins blue" in table[0] and [line.split()[2] for line in table[1:]] == ["0", "1"]
