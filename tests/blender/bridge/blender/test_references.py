"""Listing and retargeting the pointers of a data-block."""

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.references import (
    points_at,
    references,
    retarget,
    retarget_copy,
)
from bl_ext.user_default.rts_preview.bridge.blender.versions import node_inputs
from mathutils import Matrix


def new_object(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def drive(block, path, target):
    variable = block.driver_add(path).driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = target, "location.x"


def test_every_kind_of_pointer_is_retargeted_and_keeps_its_offset():
    old, new = (new_object(name, bpy.data.armatures.new(name)) for name in ("Old", "New"))
    obj, offset = new_object("Follower", bpy.data.meshes.new("Follower")), Matrix.Translation((1, 2, 3))
    obj.parent, obj.matrix_parent_inverse = old, offset
    obj.constraints.new("TRACK_TO").target = old
    obj.constraints.new("ARMATURE").targets.new().target = old
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.object, hook.matrix_inverse = old, offset
    obj.modifiers.new("Project", "UV_PROJECT").projectors[0].object = old
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    tree.interface.new_socket("Target", socket_type="NodeSocketObject").default_value = old
    nodes = obj.modifiers.new("Nodes", "NODES")
    nodes.node_group = tree
    drive(obj, "pass_index", old)
    retarget(obj, {old: new})
    assert obj not in bpy.data.user_map(subset=[old])[old]
    assert new in [value for value, _ in node_inputs(nodes)]
    assert len({each.key for each in references(obj) if each.target == new}) == 7
    assert obj.matrix_parent_inverse == offset
    assert hook.matrix_inverse == offset


def test_a_copy_gets_its_own_material_where_a_nested_group_reads_the_target():
    old, new = new_object("Old"), new_object("New")
    group, material = bpy.data.node_groups.new("Inner", "ShaderNodeTree"), bpy.data.materials.new("Skin")
    group.nodes.new("ShaderNodeTexCoord").object = old
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    obj = new_object("Body", bpy.data.meshes.new("Body"))
    obj.data.materials.append(material)
    copy = obj.copy()
    retarget_copy(copy, {old: new}, lambda block: block)
    assert copy.active_material.node_tree.nodes[node.name].node_tree.nodes[0].object == new
    assert (obj.active_material, node.node_tree, group.nodes[0].object) == (material, group, old)


def test_a_copy_gets_data_of_its_own_only_if_that_has_to_change():
    old, new, made = new_object("Old"), new_object("New"), []
    camera = new_object("Camera", bpy.data.cameras.new("Camera"))
    copy = camera.copy()
    retarget_copy(copy, {old: new}, lambda block: made.append(block) or block)
    assert copy.data == camera.data
    camera.data.dof.focus_object = old
    drive(camera.data, "lens", old)
    retarget_copy(copy, {old: new}, lambda block: made.append(block) or block)
    assert made == [copy.data]
    assert copy.data.dof.focus_object == new
    assert not points_at(copy.data, {old})
    assert not points_at(camera.data, {new})
