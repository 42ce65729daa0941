"""Set Up Scene, on levels with telling names, misleading ones and none."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.authoring.set_up.keywords import meanings, team_in
from bl_ext.user_default.rts_preview.bridge.authoring.set_up.proposals import propose
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import role_of

from tests.blender.support.making import box, empty, exported, fill, load, new_collection, rig, tag
from tests.blender.support.scattering import by_nodes, by_particles, library, patch, pine, points
from tests.snapshot import differences, snapshot


def plane(name, size=60, **place):
    bpy.ops.mesh.primitive_plane_add(size=size, **place)
    return fill(bpy.context.object, name=name)


def copy(obj, x, y, collection=None):
    made = obj.copy()
    made.location.xy = x, y
    (collection or bpy.context.scene.collection).objects.link(made)
    return made


def proposals():
    return propose(bpy.context.scene, bpy.context.view_layer)[0]


def told(obj):
    """Its job, or else its role, or else its click layer."""
    if role_of(obj) == "NONE":
        return obj.rts.click_layer if obj.is_property_set("rts") else None
    return obj.rts.job if obj.rts.role == "FACTORY" else obj.rts.role


def set_up():
    assert bpy.ops.rts.set_up_scene() == {"FINISHED"}
    return {obj.name: told(obj) for obj in bpy.data.objects if told(obj) not in (None, "ROLE")}


def forget_names():
    for kind in ("objects", "meshes", "armatures", "collections"):
        for number, block in enumerate(list(getattr(bpy.data, kind))):
            block.name = f"x{number}"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "tree") for name in ("SM_PineTree_01", "TREES", "oaktree.003", "Tree2", "Stone_Pine")),
        *((name, "food") for name in ("BerryBushes", "berries", "building_grain")),
        *((name, "mineral") for name in ("goldmine", "IronOre", "Mine_Building", "Rock_Gold", "Gold")),
        *((name, "store") for name in ("Town Hall", "SM_TownCenter", "lumber_mill")),
        *(
            (name, "obstacle")
            for name in ("Wall_Wood", "Rock_Moss", "TreeStump", "tree_A_cut", "Tower_Base", "StreetLamp")
        ),
        *((name, "ground") for name in ("Terrain_Grass", "ForestFloor")),
        *((name, "unit") for name in ("Miner", "StoneGolem", "Spearmen")),
        ("GroundCover", "grass"),
        ("MineralChunk", "loose minerals"),
        ("UCX_Tree_01", "helper"),
        ("Street", "ground"),
        *(
            (name, None)
            for name in ("Determine", "Ambush", "Catalog", "Restore", "Rocket", "Spine", "Community")
        ),
    ],
)
def test_a_name_counts_by_its_whole_words(name, kind):
    assert next((each.kind for each in meanings(name)), None) == kind


@pytest.mark.parametrize(
    ("names", "team"),
    [
        (["Knight_Red.001", "Blue Team"], "red"),
        (["Knight", "Enemies"], "red"),
        (["Raider", "GreenTeam"], "green"),
        (["Knight", "Team 2"], "red"),
        (["Armored", "Teamster", "Hundred"], ""),
    ],
)
def test_the_nearest_name_gives_the_team(names, team):
    assert team_in(names) == team


def test_real_props_and_rigs_get_their_roles_and_play(tmp_path):
    wanted = {
        "building_grain": "HARVEST",
        "building_home_A_blue": "OBSTACLE",
        "building_lumbermill_blue": "STORE",
        "building_mine_blue": "MINE",
        "resource_lumber": "GATHER",
        "rock_single_C": "OBSTACLE",
        "tree_single_A": "CHOP_WOOD",
        "tree_single_A_cut": "OBSTACLE",
        "wall_straight_gate": "OBSTACLE",
    }
    files = [f"props/{name}.gltf" for name in wanted]
    for index, file in enumerate(
        [*files, "rigs/kenney_character/character.glb", "rigs/kaykit_anim_tools.glb"]
    ):
        next(obj for obj in load(file) if not obj.parent).location.x = 4 * index - 20
    plane("Plane")
    assert set_up() == wanted | {"Plane": "LANDSCAPE", "character": "UNIT", "Rig_Medium": "UNIT"}
    assert bpy.data.objects["Rig_Medium"].rts.unit_type.wiring["chop"].action.name.startswith("Chopping")
    assert len(exported(tmp_path).units) == 2


def untagged_demo():
    """Returns what each tagged object was."""
    bpy.ops.rts.add_demo()
    objects = [obj for obj in bpy.context.scene.objects if role_of(obj) != "NONE"]
    before = {obj: (told(obj), obj.rts.team) for obj in objects if obj.visible_get()}
    for obj in objects:
        obj.property_unset("rts")
    return before


def test_the_demo_gets_its_tags_back_but_for_what_no_name_tells():
    before = untagged_demo()
    set_up()
    wrong = {obj.name for obj in before if (told(obj), obj.rts.team) != before[obj]}
    assert len(before) > 40 and wrong <= {"Field", "Tower", "Broken Well"}


def test_the_demo_without_names_gets_its_units_trees_and_ground_back():
    before, land = untagged_demo(), bpy.data.objects["Landscape"]
    forget_names()
    set_up()
    for role, were in (("UNIT", ("UNIT", "CARAVAN")), ("CHOP_WOOD", ("CHOP_WOOD",))):
        assert [obj for obj in before if told(obj) == role] == [
            obj for obj in before if before[obj][0] in were
        ]
    assert told(land) == "LANDSCAPE"


def test_shapes_tell_where_names_do_not():
    expected = {plane("a"): "LANDSCAPE", rig(): "UNIT", box("b", 5, 5, (8, 8, 2.5)): "OBSTACLE"}
    expected[box("c", -5, 0, (0.2, 0.2, 0.3))] = "IGNORE"
    expected[trunk := box("d", -9, 0, (0.3, 0.3, 2))] = "CHOP_WOOD"
    crown = box("e", -9, 0, (2, 2, 2), z=2)
    crown.parent, crown.matrix_parent_inverse = trunk, trunk.matrix_world.inverted()
    expected[box("plateau", 15, -15, (12, 12, 1))] = "LANDSCAPE"
    expected[box("on it", 15, -15, z=1)] = "OBSTACLE"
    box("cloud", z=30)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=200)
    forget_names()
    assert set_up() == {obj.name: role for obj, role in expected.items()}


def test_parents_collections_and_meshes_name_what_is_below_them():
    root, land = empty("RootNode"), plane("Cube")
    land.parent, trees = root, empty("Trees", parent=root)
    for x in (3, 6):
        box("Cube", x).parent = trees
    box("Bush", 9).parent = land
    box("Thing", 12).data.name = "SM_Crystal"
    new_collection("Enemies", rig(x=15), box("Capsule", -15))
    whole = empty("Prop")
    box("Leaves", -9, z=2).parent = box("Trunk", -9).parent = whole
    box("Statue_Knight", -6)
    new_collection("Berries", box("Other", 18), box("Rock", 21))
    assert set_up() == {
        **{"Cube": "LANDSCAPE", "Cube.001": "CHOP_WOOD", "Cube.002": "CHOP_WOOD", "Bush": "HARVEST"},
        **{"Capsule": "UNIT", "Prop": "CHOP_WOOD", "Statue_Knight": "OBSTACLE"},
        **{"Thing": "MINE", "Rig": "UNIT", "Other": "HARVEST", "Rock": "OBSTACLE"},
    }
    assert bpy.data.objects["Rig"].rts.team == "red"


def test_tiles_are_all_ground():
    tile = plane("x", 4)
    for index in range(1, 9):
        copy(tile, 4 * (index % 3), 4 * (index // 3))
    rig()
    assert sorted(set_up().values()) == ["LANDSCAPE"] * 9 + ["UNIT"]


def test_tags_helpers_and_what_is_hidden_are_left_alone():
    tag("OBSTACLE", box("Tree", 3))
    box("Rock", 6).rts.click_layer = "BLOCK"
    box("Hidden Tree", 9).hide_set(True)
    fill(box("Cutter Tree", 12), display_type="WIRE", hide_render=True)
    rig().pose.bones["arm"].custom_shape = box("Shape", 15)
    bpy.ops.object.camera_add()
    bpy.ops.object.light_add()
    empty("Tree Marker")
    assert set_up() == {"Tree": "OBSTACLE", "Rock": "BLOCK", "Rig": "UNIT"}
    assert bpy.ops.rts.set_up_scene() == {"CANCELLED"}


def test_many_trees_are_one_row_and_proposing_changes_nothing():
    plane("Ground")
    for kind in (box("Tree_A"), box("Tree_B", size=(1, 1, 3))):
        for index in range(99):
            copy(kind, index % 10, index // 10)
    bpy.context.view_layer.update()
    before = snapshot()
    rows = [(row.label, row.count, row.reason) for row in proposals()]
    assert rows == [("Ground", 1, 'Named "ground"'), ("Tree_A, Tree_B", 200, 'Named "tree"')]
    assert not differences(before) and not any(obj.is_property_set("rts") for obj in bpy.data.objects)


def test_a_scatter_is_tagged_at_its_source_and_an_instance_of_one_thing_itself():
    land, source = plane("Plane"), box("Pine", 100)
    new_collection("Sources", source, in_scene=False)
    settings = land.modifiers.new("Scatter", "PARTICLE_SYSTEM").particle_system.settings
    fill(settings, type="HAIR", count=40, render_type="OBJECT", instance_object=source, particle_size=0.25)
    one = new_collection("Boulder", box("Cube"), in_scene=False)
    several = new_collection("Patch", box("Bush", 3), box("Crystal", 6), in_scene=False)
    for name, collection in (("One", one), ("Several", several)):
        empty(name, instance_type="COLLECTION", instance_collection=collection)
    assert next(row.count for row in proposals() if row.label == "Pine") == 40
    assert set_up() == {
        **{"Plane": "LANDSCAPE", "Pine": "CHOP_WOOD"},
        **{"One": "OBSTACLE", "Bush": "HARVEST", "Crystal": "MINE"},
    }


@pytest.mark.parametrize("as_instance", [True, False])
def test_a_forest_of_geometry_nodes_becomes_trees(as_instance, tmp_path):
    plane("Plane"), rig()
    library("Sources", source := box("Cube"))
    by_nodes(points("Forest", [(x, 9) for x in range(0, 20, 4)]), source, as_instance=as_instance)
    set_up()
    assert [site.job for site in exported(tmp_path).factories] == ["chop_wood"] * 5


def test_nameless_real_trees_stones_and_merged_grass_are_told_apart():
    tree, rock = (load(f"props/{name}.gltf")[0] for name in ("tree_single_A", "rock_single_C"))
    tree.scale, rock.scale, rock.location.x = (5, 5, 5), (5, 5, 12), 9
    blades = [[(x, y, x / 5), (x + 0.1, y, x / 5), (x, y, x / 5 + 0.7)] for x in range(40) for y in range(9)]
    faces = [(at, at + 1, at + 2) for at in range(0, 3 * len(blades), 3)]
    grass = points("Grass", [corner for blade in blades for corner in blade], faces)
    plane("Plane", 100), rig(x=-5), forget_names()
    set_up()
    assert list(map(told, (tree, rock, grass))) == ["CHOP_WOOD", "OBSTACLE", "IGNORE"]


@pytest.mark.parametrize("sea", ["Water", "Plane"])
def test_hilly_tiles_in_a_sea_under_a_dome_are_ground_and_nothing_blocks_them(sea):
    tiles = []
    for x in (-20, 20):
        tiles.append(
            points("Grid", [(x - 20, -20), (x + 20, -20), (x + 20, 20, 3), (x - 20, 20)], [range(4)])
        )
    plane(sea, 300, location=(0, 0, -1))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=400, segments=8, ring_count=6)
    rig("Hero"), pine("Pine", 5, -15)
    found = set_up()
    assert [found[tile.name] for tile in tiles] == ["LANDSCAPE"] * 2
    assert "OBSTACLE" not in found.values() and "Sphere" not in found
    assert not proposals()


def test_an_emitter_and_lower_details_get_no_role():
    plane("Ground"), rig("Hero"), pine("Oak_LOD0", 20), pine("Oak_LOD1", 20), pine("Elm_LOD1", -20)
    by_particles(patch("Forest", 30), library("Models", pine()).objects[0])
    trees = dict.fromkeys(("Pine", "Oak_LOD0", "Elm_LOD1"), "CHOP_WOOD")
    assert set_up() == {"Ground": "LANDSCAPE", "Hero": "UNIT", **trees}


@pytest.mark.parametrize(("body", "trim"), [("Oak", "Leaf"), ("Bush", "Berry"), ("House", "Cube")])
def test_what_dresses_a_thing_goes_with_it(body, trim, tmp_path):
    plane("Ground"), rig("Hero")
    by_particles(box(body, 8, 8, (4, 4, 4)), library("Models", box(trim, size=(0.4, 0.4, 0.7))).objects[0])
    assert trim not in set_up() and not proposals()
    level = exported(tmp_path)
    assert [each.id for each in (*level.factories, *level.obstacles)] == [body]
