"""The docs' examples run, their links lead somewhere, and the JSON Schema is the true one."""

import json
import re
import runpy
import shlex

import jsonschema
import pytest

from build import ROOT
from rts_addon.cli.main import main
from rts_addon.core import Factory, Store, Target, Unit, World, build_world, load_scenario, parse_scenario
from rts_addon.core.base.schema import encode
from rts_addon.core.scenario.json_schema import scenario_schema
from tests.core.scenes import factory, scenario, unit

DOCS = ROOT / "docs"
SAMPLES = sorted((ROOT / "tests/core/samples").glob("*.json"))


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def run_tests_in(path):
    tests = [value for name, value in runpy.run_path(str(path)).items() if name.startswith("test_")]
    assert tests
    for test in tests:
        test()


@pytest.mark.parametrize(
    "code",
    [*examples("api.md", "python"), *examples("extending.md", "python")],
    ids=lambda code: code.split("def test_")[1][:30],
)
def test_the_python_examples_pass(code, tmp_path):
    (tmp_path / "example.py").write_text(code)
    run_tests_in(tmp_path / "example.py")


def test_the_command_line_examples_run_on_the_example_scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "take.json").write_text(
        json.dumps(json.loads(examples("scenarios.md", "json")[0]) | {"duration": 20})
    )
    for line in examples("command-line.md", "sh"):
        assert main(shlex.split(line)[1:]) == 0
    assert "'wood', 0) == 15" in (tmp_path / "test_take.py").read_text()
    run_tests_in(tmp_path / "test_take.py")


def test_the_example_triggers_play_as_the_page_says():
    [text] = [each for each in examples("skirmish.md", "json") if '"triggers"' in each]
    jsonschema.validate(json.loads(text), scenario_schema())
    world = World(parse_scenario(json.loads(text)))
    events = world.run_until(lambda: world.winner)
    assert world.firings == {"waves": 3, "ambush": 1, "victory": 1, "defeat": 0}
    assert len(events.of("death")) >= 6 and not events.of("problem")


def first_example_played(page):
    world = World(parse_scenario(json.loads(examples(page, "json")[0])))
    assert not world.run(world.scenario.duration).of("problem")
    return world


def test_in_the_rules_example_both_trees_fall_and_the_guard_wins():
    world = first_example_played("rules.md")
    assert world.stock["blue"] == {"wood": 45} and world.alive == {"blue": 2, "red": 0}


def test_in_the_movement_example_the_soldiers_end_in_a_line_beyond_the_gate():
    assert first_example_played("movement.md").positions[:, 0] == pytest.approx([16] * 6, abs=0.5)


def test_in_the_navigation_example_only_the_scout_fits_the_door():
    world = World(parse_scenario(json.loads(examples("navigation.md", "json")[0])))
    scout, giant = (world.find_path((-12, 0), (12, 0), radius) for radius in (0.5, 1.3))
    assert scout[:, 1].min() < -1 and giant[:, 1].max() > 5


def test_the_example_job_types_plan_as_the_page_says():
    pieces = (
        Unit("a", (0, 0)),
        Factory("pond", "fish", (9, 0)),
        Factory("heap", "dig_bait", (0, 9)),
        Store("s", (-9, 0)),
    )
    [text] = [each for each in examples("rules.md", "json") if '"dig_bait"' in each]
    world = build_world(*pieces, job_types=json.loads(text), orders=[Target(("a",), "pond")])
    world.step()
    assert " > ".join(step.label for step in world.inspect("a").steps) in (DOCS / "rules.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings]


def test_every_key_of_a_scenario_and_every_shipped_preset_is_in_the_manual():
    def keys(value):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield from inner if key == "properties" else ()
            yield from keys(inner)

    names = "scenarios", "movement", "navigation", "animation"
    pages = "".join((DOCS / f"{name}.md").read_text("utf-8") for name in names)
    assert len(found := set(keys(scenario_schema()))) > 90
    assert not {key for key in found if f"`{key}`" not in pages}
    presets = (DOCS / "presets.md").read_text("utf-8")
    assert not [path for path in (ROOT / "presets").rglob("*.json") if f"`{path.stem}`" not in presets]


def test_the_schema_in_the_docs_is_up_to_date():
    written = json.loads((DOCS / "scenario.schema.json").read_text("utf-8"))
    assert written == scenario_schema(), "run `python -m rts_addon.cli schema > docs/scenario.schema.json`"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_the_schema_admits_a_sample_as_it_is_written_and_as_it_is_exported(sample):
    for data in (json.loads(sample.read_bytes()), encode(load_scenario(sample))):
        jsonschema.validate(data, scenario_schema())


@pytest.mark.parametrize(
    "data",
    [
        scenario(unit("a", raduis=1)),
        scenario(unit("a", radius=-1)),
        scenario(unit("a", stance="angry")),
        scenario(factories=[{"id": "a", "position": [0, 0]}]),
        scenario(factories=[factory(amount=1.5)]),
        scenario(orders=[{"units": []}]),
    ],
)
def test_the_schema_refuses_what_the_reader_refuses(data):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, scenario_schema())
