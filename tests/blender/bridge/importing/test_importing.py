"""A scenario becomes a scene that plays as it does."""

import json

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core import World, load_scenario

from tests.blender.support.directing import direct, rigged_village
from tests.blender.support.making import baked, box, exported, play, tag
from tests.samples import SCENARIO_SAMPLES
from tests.snapshot import differences, snapshot

SMALL = {
    "format": 1,
    "duration": 6,
    "terrain": {"bounds": [[0, 0], [16, 12]]},
    "units": [{"id": name, "position": [1.1, y]} for name, y in (("u2", 2.3), ("u10", 5.7), ("\u00fc", 9.1))],
    "orders": [{"units": ["u2", "u10", "\u00fc"], "move": [14, 6]}],
}
LEVELS = {
    "grid": {
        "terrain": {"grid": ["........", "...##...", "...##...", "...#....", *["." * 8] * 2], "cell": 2}
    },
    "heights": {
        "terrain": {
            "bounds": [[0, 0], [16, 12]],
            "heights": [[0, 0.3, 1, 1, 0], [0, 0.1, 0.2, 0, 0], [0, 0, 0, 0, 0], [0, 0, None, 0, 0]],
        }
    },
    "obstacles": {
        "obstacles": [
            {"position": [5, 5], "radius": 1.1},
            {"position": [9, 7], "size": [1, 4], "angle": 0.3, "id": "wall"},
            {"position": [9, 2], "outlines": [[[0, 0], [2, 0], [1, 1.5]]], "angle": 1},
        ]
    },
    "no units": {"units": [], "orders": []},
}


def bring_in(folder, data, **more):
    (path := folder / "given.json").write_text(json.dumps(data))
    assert bpy.ops.rts.import_scenario(filepath=str(path), **more) == {"FINISHED"}
    return load_scenario(path)


def notes():
    settings = bpy.context.scene.rts
    return settings.takes[settings.take_index].notes.splitlines()


def ending(scenario):
    world = World(scenario)
    world.run(scenario.duration)
    return world


@pytest.mark.parametrize("level", LEVELS)
def test_any_ground_comes_in_exactly(level, tmp_path):
    given = bring_in(tmp_path, SMALL | LEVELS[level])
    assert bpy.context.scene.name == "given" and not notes()
    assert ending(exported(tmp_path)).state_hash() == ending(given).state_hash()


def test_an_imported_scene_is_scrubbed_edited_and_baked(tmp_path):
    given = bring_in(tmp_path, SMALL | LEVELS["obstacles"])
    preview = play()
    bpy.ops.rts.seek(seconds=6)
    assert preview.world.state_hash() == ending(given).state_hash()
    bpy.ops.rts.stop()
    objects = bpy.context.scene.objects
    objects["wall"].location.x, objects["u2"].location.y, objects["Landscape"].scale.x = 11, 3, 2
    found = exported(tmp_path)
    assert found.obstacles[1].position == (11, 7) and found.units[0].position[1] == 3
    assert np.ptp(found.obstacles[1].outlines[0], axis=0) == pytest.approx((2.14, 4.12), abs=0.1)
    assert found.terrain.corners[1] == 32 + 12j
    bpy.ops.rts.bake(seconds=1)
    assert baked("u10")


def test_the_whole_game_comes_in(tmp_path):
    given = bring_in(
        tmp_path, json.loads((SCENARIO_SAMPLES / "whole_game.json").read_text()) | {"duration": 20}
    )
    assert not notes()
    ours, theirs = ending(given), ending(exported(tmp_path))
    assert (theirs.stock, theirs.alive) == (ours.stock, ours.alive)
    assert theirs.units.position == pytest.approx(ours.units.position, abs=0.05)


def test_export_import_and_export_again_give_the_same_game(tmp_path):
    rigged_village()
    tag("OBSTACLE", box("Rock", 3, -6)).rotation_euler.z = 0.4
    direct()
    bpy.ops.rts.step(ticks=200)
    bpy.ops.rts.stop()
    first = exported(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.import_scenario(filepath=str(tmp_path / "exported.json"))
    assert not notes()
    second = exported(tmp_path)
    for key in ("units", "factories", "stores", "obstacles", "orders", "research", "abilities", "job_types"):
        assert getattr(second, key) == getattr(first, key)
    assert second.unit_types["Feller"].clips == first.unit_types["Feller"].clips
    assert ending(second).state_hash() == ending(first).state_hash()


def test_what_cannot_be_carried_over_is_said(tmp_path):
    box("u2")
    odd = {
        "seed": 2**40,
        "jitter": 1,
        "unit_types": {"spare": {}, "slow": {"states": {"attack": {"length": 3}}}},
        "units": [
            *SMALL["units"],
            *({"id": f"s{n}", "position": [n, 1], "type": "slow", "speed": n} for n in (1, 2)),
        ],
        "orders": [
            {"time": 1, "edit": {"factories": [{"id": "late", "job": "mine", "position": [5, 5]}]}},
            {"time": 2, "units": ["u2"], "target": "late"},
        ],
    }
    bring_in(tmp_path, SMALL | odd)
    said = "\n".join(notes())
    for loss in (
        "u2 is u2.001",
        "seed",
        "jitter",
        "own: slow",
        "length",
    ):
        assert loss in said
    assert [order.kind for order in bpy.context.scene.rts.takes[0].orders] == ["EDIT", "TARGET"]
    assert "skipped" not in said and bpy.data.objects["spare Model"].rts.is_model


def test_only_the_take_goes_on_to_the_objects_that_are_there(tmp_path):
    for x, unit in enumerate(SMALL["units"][1:]):
        tag("UNIT", box(unit["id"], 2 * x))
    with pytest.raises(RuntimeError, match="u2: not in this scene"):
        bring_in(tmp_path, SMALL, into="TAKE")
    tag("UNIT", box("u2", -2))
    bpy.context.window.scene = bpy.data.scenes.new("Elsewhere")
    before = snapshot()
    given = bring_in(tmp_path, SMALL, into="TAKE")
    assert not differences(before) and len(bpy.context.scene.rts.takes) == 1
    assert exported(tmp_path).orders == given.orders


@pytest.mark.parametrize("text", ["", json.dumps(SMALL)[:-9], json.dumps(SMALL | {"unit": []}), None])
def test_a_bad_file_is_refused_in_one_line_and_changes_nothing(text, tmp_path):
    before, path = snapshot(), tmp_path / "bad.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(RuntimeError) as refusal:
        bpy.ops.rts.import_scenario(filepath=str(path))
    assert len(str(refusal.value).strip().splitlines()) == 1 and not differences(before)
