"""What a unit shows in Blender, but not in a play, is named before Play."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.checks.rig_check import rig_check
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan

from tests.blender.support.armies import spawn, walker
from tests.blender.support.making import problems


def with_torch(unit):
    torch = bpy.data.objects.new("Torch", bpy.data.lights.new("Torch", "POINT"))
    bpy.context.scene.collection.objects.link(torch)
    torch.parent = unit
    return torch


@pytest.mark.parametrize(
    ("count", "mode", "is_named"), [(30, "AUTO", True), (5, "AUTO", False), (30, "RIGS", False)]
)
def test_the_lamp_of_an_instanced_army_is_named(count, mode, is_named):
    with_torch(unit := walker())
    spawn(unit, count, mode=mode)
    assert any("lamp Torch is off" in problem for problem in problems()) == is_named


@pytest.mark.parametrize(("source", "is_named"), [(None, True), ("Generated", True), ("UV", False)])
def test_generated_coordinates_on_an_army_are_named(source, is_named):
    unit, material = walker(), bpy.data.materials.new("Rust")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    noise = nodes.new("ShaderNodeTexNoise")
    links.new(noise.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    if source:
        links.new(nodes.new("ShaderNodeTexCoord").outputs[source], noise.inputs["Vector"])
    unit.children[0].data.materials.append(material)
    spawn(unit, 30)
    assert any("Rust has Generated coordinates" in problem for problem in problems()) == is_named


def test_rig_check_names_a_lamp_with_an_action():
    with_torch(unit := walker()).data.keyframe_insert("energy")
    scan = SceneScan.now(bpy.context.scene, bpy.context.view_layer)
    assert any("data of Torch has an action" in each.fault for each in rig_check(scan, scan.scene_unit(unit)))
