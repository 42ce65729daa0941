"""Scatters objects in each of the ways that Blender has."""

import bpy
from mathutils import Matrix


def library(name, *objects):
    """A collection of them, which is excluded from the view layer."""
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        for home in obj.users_collection:
            home.objects.unlink(obj)
        collection.objects.link(obj)
    bpy.context.view_layer.layer_collection.children[collection.name].exclude = True
    return collection


def points(name, places, faces=()):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(*place, 0)[:3] for place in places], [], faces)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def instance(name, collection, place=(0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.instance_type, obj.instance_collection = "COLLECTION", collection
    obj.matrix_world = Matrix.Translation((*place, 0))
    bpy.context.scene.collection.objects.link(obj)
    return obj


def by_nodes(obj, source, density=None, as_instance=False, pick=False, seed=0, sizes=None):
    """On its vertices, or at a density on its faces, which then stay. Returns the node that distributes."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind, **inputs):
        added = tree.nodes.new(kind)
        for key, value in inputs.items():
            socket = added.inputs[key.replace("_", " ")]
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return added

    given, distribute = node("NodeGroupInput").outputs[0], None
    if isinstance(source, bpy.types.Collection):
        info = node(
            "GeometryNodeCollectionInfo", Collection=source, Separate_Children=pick, Reset_Children=pick
        )
        model = info.outputs[0]
    else:
        model = node("GeometryNodeObjectInfo", Object=source, As_Instance=as_instance).outputs["Geometry"]
    if density is not None:
        surface = node("GeometryNodeSeparateComponents", Geometry=given).outputs["Mesh"]
        distribute = node("GeometryNodeDistributePointsOnFaces", Mesh=surface, Density=density, Seed=seed)
    spots = distribute.outputs["Points"] if distribute else given
    placed = node("GeometryNodeInstanceOnPoints", Points=spots, Instance=model, Pick_Instance=pick)
    if sizes:
        for name, kind, low, high in (
            ("Scale", "FLOAT", *sizes),
            ("Rotation", "FLOAT_VECTOR", (0, 0, 0), (0, 0, 6)),
        ):
            chance = node("FunctionNodeRandomValue", Seed=len(name))
            chance.data_type = kind
            limits = [socket for socket in chance.inputs if socket.enabled]
            limits[0].default_value, limits[1].default_value = low, high
            tree.links.new(next(socket for socket in chance.outputs if socket.enabled), placed.inputs[name])
    joined = node("GeometryNodeJoinGeometry", Geometry=placed.outputs[0])
    if distribute:
        tree.links.new(given, joined.inputs[0])
    node("NodeGroupOutput", Geometry=joined.outputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return distribute


def realize(obj):
    tree = obj.modifiers[-1].node_group
    end, node = tree.nodes["Group Output"].inputs[0], tree.nodes.new("GeometryNodeRealizeInstances")
    tree.links.new(end.links[0].from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], end)


def pine(name="Pine", x=0, y=0):
    """A trunk under a crown that is 2.4 wide, in one mesh."""
    bpy.ops.mesh.primitive_cone_add(vertices=8, radius1=1.2, depth=3, location=(0, 0, 3.5))
    crown = bpy.context.object
    bpy.ops.mesh.primitive_cylinder_add(vertices=8, radius=0.25, depth=2, location=(0, 0, 1))
    crown.select_set(True)
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    tree = bpy.context.object
    tree.name, tree.location.xy = name, (x, y)
    return tree


def patch(name, width):
    """A flat square round the origin."""
    corners = [(x * width / 2, y * width / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return points(name, corners, [range(4)])


def by_particles(obj, source):
    """One on each of its vertices."""
    settings = obj.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.emit_from, settings.use_emit_random = len(obj.data.vertices), "VERT", False
    settings.frame_start = settings.frame_end = 0
    settings.lifetime, settings.physics_type, settings.particle_size = 10_000, "NO", 1
    settings.use_rotations, settings.rotation_mode = True, "NONE"
    settings.render_type, settings.instance_object = "OBJECT", source
