"""The developer's guide works as it is written, and a newcomer's slips get a remedy."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from build import ROOT
from rts_addon.cli.main import main
from rts_addon.core import (
    Building,
    Factory,
    JobType,
    Move,
    Problem,
    Store,
    Target,
    Unit,
    World,
    build_world,
    load_preset,
)

GUIDE = (ROOT / "docs/guide-developer.md").read_text("utf-8")
HONEY = JobType("resource in hand", resource="honey")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the guide has its reader save."""
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"as\s`(\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def rts(capsys):
    def call(line, status=0):
        assert main(shlex.split(line)) == status
        return "".join(capsys.readouterr())

    return call


def test_the_guide_from_top_to_bottom(folder, rts):
    *lines, last = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines()
    said = [rts(line.removeprefix("rts ")) for line in lines if line != last]
    assert "warning" not in "".join(said) and json.loads(said[1])["stock"]["blue"]["wood"] > 0
    assert "Light Torch" in json.loads(said[-1])["problems"][0]
    command = [sys.executable, "-m", *shlex.split(last), "-o", f"pythonpath={shlex.quote(str(ROOT))}"]
    assert "4 passed" in subprocess.run(command, capture_output=True, text=True).stdout


def test_a_setting_may_name_a_preset_beside_the_take(folder, rts):
    (folder / "presets/unit_types").mkdir()
    (folder / "presets/unit_types/statue.json").write_text('{"format": 1, "unit_type": {"speed": 0}}')
    assert json.loads(rts("run take.json --set units.Worker.type=statue"))["stock"] == {"blue": {}}
    assert "statue" in rts("sweep take.json --set duration=1 --vary units.Worker.type=statue --jobs 1")


@pytest.mark.parametrize("place", ["presets", "presets/jobs"])
def test_a_preset_in_the_wrong_folder_is_pointed_out(folder, rts, place):
    (folder / place).mkdir(exist_ok=True)
    (folder / "presets/job_types/take_honey.json").rename(folder / place / "take_honey.json")
    assert "into its kind's folder" in rts("run take.json --set factories.Tree.job=take_honey", status=2)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ('{"result": "smoke"}', 2, '{"format": 1, "job_type": {...}}'),
        ('{"format": 1, "job_type": {"result": "smoke",\n}}', 2, "Remove the comma"),
        ('{"format": 1, "job_type": {"needs": ["a", ]}}', 2, "Remove the comma"),
        ('// smoke\n{"format": 1}', 2, "no comments"),
        ("{'format': 1}", 2, "double quotes"),
        ("\n", 2, "is empty"),
        ('{"format": 1, "job_type": {"RESULT": "smoke"}}', 2, 'The nearest is "result"'),
        ('{"format": 1, "job_type": {"result": "wax in hand", "resource": "wax"}}', 0, "yields no wax"),
    ],
)
def test_a_slip_in_a_preset_is_named(folder, rts, text, status, words):
    (folder / "presets/job_types/light_torch.json").write_text(text)
    assert words in rts("check presets", status)


def test_a_folder_with_nothing_to_check_is_not_called_valid(folder, rts):
    (folder / "empty").mkdir()
    assert "no .json file" in rts("check empty", status=2)


def test_a_blend_file_is_sent_to_the_export_button(folder, rts):
    (folder / "level.blend").write_bytes(b"BLENDER-v403")
    assert "Export" in rts("run level.blend", status=2)


def test_the_examples_in_the_help_run(folder, rts, capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    lines = re.findall(r"^  rts (.*)", capsys.readouterr().out, re.MULTILINE)
    assert len(lines) == 4 and all(map(rts, lines))


def test_a_shipped_type_can_be_given_a_cost_and_keep_the_rest():
    archer = replace(load_preset("unit_types", "Archer"), cost={"wood": 5})
    world = build_world(Building("hall", (0, 0), "barracks"), unit_types={"archer": archer})
    assert world.scenario.unit_types["archer"].range == 9
    assert "needs 5 wood" in world.train_options("hall")["archer"]


def test_a_preset_of_ones_own_is_loaded_before_a_shipped_one(folder):
    (folder / "presets/job_types/fish.json").write_text('{"format": 1, "job_type": {"result": "smoke"}}')
    assert load_preset("job_types", "fish", "presets").result == "smoke"
    assert load_preset("job_types", "fish").result == "resource in hand"


def test_an_opponent_can_ask_which_research_would_start():
    world = build_world(Unit("ada", (0, 0)), research="village", stock={"blue": {"wood": 15}})
    options = world.research_options("Blue")
    assert [topic for topic, refusal in options.items() if not refusal] == ["tools"]
    assert "needs 15 food" in options["herbs"] and "Tools first" in options["weapons"]


def apiary(job=HONEY, kind=None):
    pieces = Unit("ada", (0, 0), kind), Factory("hive", "honey", (2, 0)), Store("barn", (-3, 0))
    return build_world(*pieces, job_types={"honey": job}, orders=[Target(("ada",), "hive")])


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (lambda: apiary(kind="soldier"), "Honey is not among its type's jobs"),
        (lambda: apiary(JobType("honey in hand", resource="honey")), "Honey yields no honey"),
        (apiary, "The stock is {'blue': {'honey': 15}}"),
    ],
)
def test_a_wait_in_vain_says_why(world, words):
    world = world()
    with pytest.raises(Problem, match=re.escape(words)):
        world.run_until(lambda: world.stock["blue"]["hony"] > 0, within=7)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda: (world := apiary()).run_until(world.winner), "lambda: world.winner"),
        (lambda: load_preset("unit_types", "archr"), 'The nearest is "archer"'),
        (lambda: load_preset("units", "archer"), "unit_types"),
        (lambda: apiary().research_options("green"), "no team 'green'"),
        (lambda: World("take.json"), "load_scenario"),
        (lambda: apiary().give({"units": ["ada"], "target": "hive"}), "a dict is no order"),
        (lambda: apiary().give(Move(("ada",), (1, 2, 3, 4))), "expected 2 or 3 items"),
        (lambda: build_world(HONEY), "by keyword"),
        (lambda: build_world(job_types=[HONEY]), "job_types: expected an object"),
        (lambda: build_world(orders=Target(("ada",), "hive")), "orders: expected a list"),
    ],
)
def test_a_slip_in_python_is_a_problem_with_a_remedy(slip, words):
    with pytest.raises(Problem, match=words):
        slip()
