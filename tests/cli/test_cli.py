import json

import numpy as np
import pytest

from rts_addon.cli.main import main
from tests.core.scenes import factory, scenario, unit
from tests.samples import SCENARIO_SAMPLES

SAMPLE = SCENARIO_SAMPLES / "format_1.json"


@pytest.fixture
def rts(capsys):
    def call(*arguments):
        status = main(["run", *map(str, arguments)])
        said = capsys.readouterr()
        if status == 0:
            return json.loads(said.out)
        assert (status, said.out, said.err.count("\n")) == (2, "", 1)
        return said.err

    return call


def test_a_format_1_scenario_plays_out(rts):
    summary = rts(SAMPLE)
    assert summary["ticks"] == 1350 and summary["ms_per_tick"] > 0
    assert summary["stock"]["blue"] == {"food": 3, "wood": 20}
    assert (summary["alive"], summary["problems"]) == ({"blue": 2, "red": 0}, [])


def test_the_trace_starts_at_the_authored_positions(rts, tmp_path):
    rts(SAMPLE, "--ticks", 40, "--trace", tmp_path / "trace.npz")
    trace = np.load(tmp_path / "trace.npz")
    assert (trace["dt"], list(trace["id"])) == (1 / 30, ["Åsa", "brute", "imp"])
    assert (trace["position"].shape, trace["heading"].shape) == ((41, 3, 3), (41, 3))
    assert trace["position"][0, 0] == pytest.approx([-8, 2, 0.84])
    assert trace["heading"][0, 0] == 1
    assert trace["position"][-1, 0, 1] < 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_the_clean_one(rts, tmp_path, encoding):
    (tmp_path / "s.json").write_text(SAMPLE.read_text("utf-8"), encoding, newline="\r\n")
    assert rts(tmp_path / "s.json", "--ticks", 9)["state_hash"] == rts(SAMPLE, "--ticks", 9)["state_hash"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('{"format": 1, "terr', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "JSON object"),
        ('{"format": 1, "format": 1}', "format: this key is given twice"),
        ({"format": 2, "news": 1}, "format: 2 is newer"),
        ({"format": 1, "units": []}, "terrain: this key is missing"),
        (scenario(unit("a", raduis=1)), 'units[0].raduis: unknown key. The nearest is "radius"'),
        (scenario(unit("a", radius=0)), "units[0].radius"),
        (scenario(unit("a", speed="fast")), "units[0].speed: expected a number"),
        (scenario(unit("a", health=True)), "units[0].health"),
        (scenario(unit("a", float("nan"))), "units[0].position[0]"),
        (scenario(unit("a", type="orc")), "no unit type 'orc'"),
        (scenario(unit("a"), unit("a")), "units[1].id: 'a' is used twice"),
        (scenario(factories=[factory(job="chop")]), "factories[0].job"),
        (scenario(obstacles=[{"position": [0, 0]}]), "obstacles[0]: needs exactly one"),
        (scenario(terrain={"grid": ["..", "."]}), "terrain.grid"),
        (scenario(terrain={"bounds": [[0, 0], [1, 1]], "heights": [[0, "1"], [0, 0]]}), "terrain.heights"),
        (
            scenario(unit("a"), orders=[{"units": ["b\nc"], "move": [0, 0]}]),
            "orders[0].units: there is no unit",
        ),
        (scenario(unit("a"), orders=[{"units": ["a"], "target": "elm"}]), "orders[0].target"),
        (scenario(unit("a"), orders=[{"units": ["a"], "mvoe": [0, 0]}]), 'The nearest is "move"'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_line_that_names_the_cause(rts, tmp_path, content, named):
    (tmp_path / "s.json").write_text(content if isinstance(content, str) else json.dumps(content))
    assert named in rts(tmp_path / "s.json")


def test_bad_arguments_get_one_line_and_leave_no_file(rts, tmp_path):
    assert "nowhere.json: cannot be read" in rts(tmp_path / "nowhere.json")
    assert "--ticks" in rts(SAMPLE, "--ticks", "-1")
    assert "cannot be written" in rts(SAMPLE, "--trace", tmp_path / "no" / "trace.npz")
    assert "--trace" in rts(SAMPLE, "--ticks", 10**9, "--trace", tmp_path / "trace.npz")
    assert not list(tmp_path.iterdir())
