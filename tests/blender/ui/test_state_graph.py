"""A unit type's graph of nodes and its lists are one set of data, whichever is edited."""

from collections import Counter
from pathlib import Path

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.graph import nodes, sync
from bl_ext.user_default.rts_preview.bridge.storage import fingerprint
from bl_ext.user_default.rts_preview.bridge.storage.wiring import broken_transitions, state_names

from tests.blender.support.making import select, tag
from tests.blender.support.rigging import audition, biped, gait, held

ADD_ON = "bl_ext.user_default.rts_preview"
SAMPLE = Path(__file__).parents[1] / "samples" / "format_3.blend"


@pytest.fixture
def kind():
    held("Idle"), gait("Walk")
    unit_type = tag("UNIT", biped()).rts.unit_type
    bpy.ops.rts.edit_graph()
    bpy.ops.rts.add_state(name="yawn")
    return unit_type


def node(unit_type, state):
    return nodes.originals(unit_type, nodes.STATE_NODE)[state]


def link(unit_type, source, target):
    unit_type.links.new(node(unit_type, source).outputs[0], target.inputs[-1])


def listed(unit_type):
    return Counter((stored.source, stored.target) for stored in unit_type.transitions)


def assert_in_step(unit_type):
    drawn = [(getattr(k.from_node, "state", ""), getattr(k.to_node, "state", "")) for k in unit_type.links]
    assert Counter(drawn) == listed(unit_type) and not sync.is_stale(unit_type)
    assert all(each.is_valid for each in unit_type.links)
    states = [each.state for each in nodes.of_type(unit_type, nodes.STATE_NODE)]
    assert sorted(states) == sorted(state_names(unit_type))


def test_states_lie_in_the_frames_of_their_machines_and_follow_the_list(kind):
    assert node(kind, "yawn").parent.label == "Main" and node(kind, "hit").parent.label == "Status Effects"
    kind.wiring["yawn"].machine = "SKILLS"
    frame = node(kind, "yawn").parent
    assert (frame.label, frame.parent.label) == ("Action Skills", "Urgent")
    kind.wire_index = kind.wiring.find("idle")
    bpy.ops.rts.add_transition()
    kind.transitions[-1].target = "chop"
    assert kind.nodes.active == node(kind, "idle") and listed(kind)["idle", "chop"] == 1
    assert_in_step(kind)
    bpy.ops.rts.remove_transition()
    assert_in_step(kind)


def test_drawn_links_are_transitions_that_play(kind):
    kind.wiring["yawn"].action = held("Yawn", value=2)
    link(kind, "idle", node(kind, "yawn"))
    stored = kind.transitions[kind.transition_index]
    stored.when, stored.use_exit_time = set(), True
    link(kind, "yawn", node(kind, "idle"))
    kind.transitions[kind.transition_index].use_exit_time = True
    link(kind, "hit", nodes.originals(kind, nodes.EXIT_NODE)["status"])
    assert {("idle", "yawn"), ("yawn", "idle"), ("hit", "")} < listed(kind).keys()
    assert_in_step(kind)
    assert audition(bpy.data.objects["Biped"], "idle", 35).driver.state_name(0) == "yawn"


def test_a_way_back_starts_from_an_alias_that_follows_a_rename_and_goes_with_it(kind):
    link(kind, "idle", node(kind, "yawn"))
    link(kind, "yawn", node(kind, "idle"))
    kind.wiring["yawn"].title = "stretch"
    node(kind, "idle").location.x += 500
    bpy.ops.rts.arrange_graph()
    (alias,) = nodes.of_type(kind, nodes.ALIAS_NODE)
    assert alias.state == "stretch" and node(kind, "idle").location.x == node(kind, "walk").location.x
    assert_in_step(kind)
    kind.nodes.remove(alias)
    assert ("stretch", "idle") not in listed(kind) and ("idle", "stretch") in listed(kind)


def test_a_link_that_is_cut_or_given_another_source_changes_just_its_transition(kind):
    before = listed(kind)
    kind.links.remove(node(kind, "run").inputs[0].links[0])
    kind.links.new(node(kind, "walk").outputs[0], node(kind, "carry").inputs[0])
    assert before - listed(kind) == {("", "run"): 1, ("", "carry"): 1}
    assert next(each for each in kind.transitions if each.source == "walk").when == {"MOVING", "LOADED"}
    assert_in_step(kind)


def test_a_link_between_machines_is_shown_as_broken(kind):
    link(kind, "walk", node(kind, "death"))
    assert "from Main into Status Effects" in broken_transitions(kind)[kind.transition_index].fault


def test_only_a_state_of_ones_own_can_be_deleted(kind):
    link(kind, "idle", node(kind, "walk"))
    before = listed(kind)
    kind.nodes.remove(node(kind, "idle"))
    kind.nodes.remove(nodes.of_type(kind, nodes.ANY_NODE)[0])
    assert listed(kind) == before and kind.wiring["idle"].action
    kind.nodes.remove(node(kind, "yawn"))
    assert "yawn" not in kind.wiring and before - listed(kind) == {("", "yawn"): 1}
    assert_in_step(kind)


def test_a_renamed_state_keeps_its_node_and_links(kind):
    link(kind, "idle", drawn := node(kind, "yawn"))
    kind.wiring["yawn"].title = "stretch"
    assert node(kind, "stretch") == drawn
    drawn.label = "fidget"
    assert sync.is_stale(kind)
    sync.sync(kind)
    assert node(kind, "fidget") == drawn and listed(kind)["idle", "fidget"] == 1
    assert_in_step(kind)


def test_a_duplicate_and_an_undo_step_have_graphs_of_their_own(kind):
    name, copy = kind.name, kind.copy()
    link(copy, "idle", node(copy, "yawn"))
    assert listed(copy) - listed(kind) == {("idle", "yawn"): 1}
    assert_in_step(copy)
    bpy.ops.ed.undo_push()
    kind.nodes.remove(node(kind, "yawn"))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert "yawn" in bpy.data.node_groups[name].wiring
    assert_in_step(bpy.data.node_groups[name])


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_graph_is_appended_and_linked_with_its_unit_type(kind, tmp_path, is_linked):
    link(kind, "idle", node(kind, "yawn"))
    node(kind, "yawn").location = 5, 6
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "library.blend")))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=is_linked) as (_, loaded):
        loaded.objects = ["Biped"]
    unit_type = loaded.objects[0].rts.unit_type
    assert listed(unit_type)["idle", "yawn"] == 1 and node(unit_type, "yawn").location[:] == (5, 6)
    assert_in_step(unit_type)


def test_nothing_is_lost_while_the_add_on_is_off(kind, tmp_path):
    link(kind, "idle", node(kind, "yawn"))
    name, before, node(kind, "yawn").location = kind.name, listed(kind), (5, 6)
    bpy.context.view_layer.update()
    for is_saved in (False, True):
        bpy.ops.preferences.addon_disable(module=ADD_ON)
        if is_saved:
            bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "without.blend")))
            bpy.ops.wm.open_mainfile(filepath=path)
        bpy.ops.preferences.addon_enable(module=ADD_ON)
        sync.sync(bpy.data.node_groups[name])
        assert listed(bpy.data.node_groups[name]) == before
        assert node(bpy.data.node_groups[name], "yawn").location[:] == (5, 6)
        assert_in_step(bpy.data.node_groups[name])


def test_a_file_from_before_the_graph_shows_one_and_that_is_no_edit():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE))
    unit = next(obj for obj in bpy.context.scene.objects if obj.rts.role == "UNIT")
    select(unit)
    unit_type = unit.rts.unit_type
    before = listed(unit_type), fingerprint.Checksum(unit_type).value
    bpy.ops.rts.edit_graph()
    assert_in_step(unit_type)
    assert (listed(unit_type), fingerprint.Checksum(unit_type).value) == before
