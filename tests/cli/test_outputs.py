"""What `rts` writes never costs a file or a result, also under the rules of Windows."""

import json
import ntpath
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from build import ROOT
from rts_addon.cli import make_test
from rts_addon.cli.listen.devices import microphone_named
from rts_addon.cli.main import main
from rts_addon.core import Problem
from tests.core.scenes import scenario, unit

WALK = scenario(unit("a", team="\u9752"), duration=0.2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.json").write_text(json.dumps(WALK))


def rts_on_cp1252(*arguments):
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-m", "rts_addon.cli", *arguments], env=variables, capture_output=True
    )


@pytest.mark.parametrize("name", ["level.blend", "level.BLEND", "level.blend1", "link.csv", "renamed.csv"])
@pytest.mark.parametrize(
    "command",
    [["run", "--events"], ["run", "--trace"], ["sweep", "--out"], ["make-test", "--force", "--out"]],
)
def test_no_output_replaces_a_blend(name, command, capsys):
    content = b"BLENDER-v405" if name == "renamed.csv" else b"\x1f\x8b, as old versions compressed it"
    if name == "link.csv":
        if os.name == "nt":
            pytest.skip("links need a privilege")
        Path(name).symlink_to("level.blend")
    Path(name).write_bytes(content)
    assert main([command[0], "s.json", *command[1:], name]) == 2
    assert "Blender file" in capsys.readouterr().err and Path(name).read_bytes() == content


def test_no_output_replaces_an_input(capsys):
    (preset := Path("presets/unit_types/elf.json")).parent.mkdir(parents=True)
    preset.write_text("{}")
    os.link("s.json", "same.json")
    for name in (str(preset), "same.json"):
        assert main(["run", "s.json", "--events", name]) == 2 and "overwritten" in capsys.readouterr().err


@pytest.fixture
def held_open(monkeypatch):
    """A file that cannot be replaced. Elsewhere than on Windows, the system's refusal is imitated."""
    replace = os.replace

    def refuse(source, target):
        if Path(target).name == "held.csv":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", refuse)
    Path("held.csv").write_text("earlier")
    with Path("held.csv").open():
        yield
    assert Path("held.csv").read_text() == "earlier" and not list(Path().glob("*.part"))


def test_a_sweep_keeps_its_results_when_its_file_is_open_elsewhere(held_open, capsys):
    Path("held-1.csv").write_text("another")
    assert main(["sweep", "s.json", "--seeds", "2", "--out", "held.csv"]) == 2
    said = capsys.readouterr()
    assert "runs" in said.out and "held-2.csv" in said.err
    assert (
        len(Path("held-2.csv").read_bytes().splitlines()) == 3 and Path("held-1.csv").read_text() == "another"
    )


def test_a_run_keeps_all_its_outputs_when_one_is_open_elsewhere(held_open, capsys):
    assert main(["run", "s.json", "--trace", "held.csv", "--events", "log", "--picture", "t.svg"]) == 2
    assert json.loads(capsys.readouterr().out)["ticks"] == 6
    assert Path("held-1.csv").stat().st_size and Path("log").exists() and Path("t.svg").stat().st_size


def test_more_jobs_than_windows_allows(monkeypatch):
    from rts_addon.cli import sweep

    asked, real = [], sweep.ProcessPoolExecutor

    def pool(processes, **options):
        asked.append(processes)
        monkeypatch.undo()
        return real(1, **options)

    path = str(Path("s.json").resolve())
    monkeypatch.setattr(sweep, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", "win32")
    assert main(["sweep", path, "--seeds", "70", "--jobs", "64", "--set", "duration=0"]) == 0 and asked == [
        61
    ]


def test_a_made_test_on_another_drive_finds_its_scenario(monkeypatch):
    Path("tests").mkdir()
    with monkeypatch.context() as patch:
        across_drives = ntpath.relpath
        patch.setattr(
            make_test.os.path, "relpath", lambda file, start: across_drives(f"C:{file}", f"D:{start}")
        )
        assert main(["make-test", "s.json", "--out", "tests/t.py"]) == 0
    runpy.run_path("tests/t.py")["test_s"]()


@pytest.mark.parametrize(("x", "radius"), [(654_321.5, 0.5), (-1234.567, 0.002)])
def test_a_made_test_passes_far_from_the_origin(x, radius):
    terrain = {"bounds": [[x - 20 * radius, -20 * radius], [x + 20 * radius, 20 * radius]]}
    Path("s.json").write_text(
        json.dumps(scenario(unit("a", x, radius=radius), terrain=terrain, duration=0.2))
    )
    assert main(["make-test", "s.json"]) == 0 and "math.dist" in Path("test_s.py").read_text("utf-8")
    runpy.run_path("test_s.py")["test_s"]()


def test_check_expands_wildcards(capsys):
    Path("v[1]").mkdir()
    Path("v[1]/t.json").write_text(json.dumps(WALK))
    Path("v[1]/._t.json").write_bytes(b"\0\5")
    assert main(["check", "*.json", "v[1]/?.json", "v[1]"]) == 0
    assert capsys.readouterr().out.count("valid scenario") == 3
    assert main(["check", "*.jsn"]) == 2 and "matches no file" in capsys.readouterr().err


def test_names_outside_the_code_page_reach_a_pipe():
    assert json.loads(rts_on_cp1252("run", "s.json").stdout)["alive"] == {"\u9752": 1}
    assert b"alive \\u9752" in rts_on_cp1252("sweep", "s.json").stdout


def test_listen_writes_its_errors_in_utf_8():
    code = "import sys; from rts_addon.cli.main import main\n"
    code += "class Broken:\n def find_spec(name, *_):\n"
    code += "  if name == 'faster_whisper': raise ImportError('\\xe5\\u9752')\n"
    code += "sys.meta_path.insert(0, Broken); sys.exit(main(['listen']))"
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=variables, capture_output=True)
    assert "\u00e5\u9752" in done.stderr.decode("utf-8")


def test_a_microphone_that_windows_lists_for_each_host_api():
    apis = [{"name": name} for name in ("MME", "Windows DirectSound", "Windows WASAPI")]
    yeti = "Mikrofon (Yeti Stereo Microphone)"
    listed = [
        ("Speakers (Yeti)", 0, 0),
        (yeti[:31], 0, 2),
        ("Mikrofon (R\u00f8de)", 0, 1),
        (yeti, 1, 2),
        (yeti, 2, 2),
    ]
    devices = [{"name": name, "hostapi": api, "max_input_channels": inputs} for name, api, inputs in listed]
    for name, number in (("yeti", 1), (yeti, 3), ("R\u00d8DE", 2), (f"{yeti}, Windows WASAPI", 4)):
        assert microphone_named(name, devices, apis) == number
    with pytest.raises(Problem, match=r"several are called 'mikrofon'.* 1 for .* 2 for "):
        microphone_named("mikrofon", devices, apis)
    with pytest.raises(Problem, match="none is called"):
        microphone_named("speakers", devices, apis)
