"""Groups Set Up Scene's guesses into a short list of proposed tags, and applies those that are accepted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from bpy.types import Object, Scene, ViewLayer

from ...blender.hierarchy import ancestors, base_name, owner_of, role_of
from ...blender.meshes import SHAPED_TYPES
from ...scene.scene_scan import SceneScan
from ..tagging import TEAM_ROLES, Tag, apply_tag, complete_tags, is_editable
from .classifier import guess
from .guesses import LIVING_KINDS, SKIPPED_KINDS, Guess
from .keywords import team_in
from .level_models import LevelModel, ModelFinder
from .markers import marker_guess
from .water import water_materials

MAX_MESH_ROWS = 10  # for each guess made without a name; rarer meshes share one more row
# The tag for each kind, in the order of the dialog's rows.
_TAGS = {
    "unit": Tag("UNIT"),
    "elder": Tag("FACTORY", "FOLLOW"),
    "caravan": Tag("CARAVAN"),
    "ground": Tag("LANDSCAPE"),
    "water": Tag("LANDSCAPE", ground="WATER"),
    "store": Tag("STORE"),
    "building": Tag("BUILDING"),
    "spawn point": Tag("SPAWN_POINT"),
    "area": Tag("AREA"),
    "tree": Tag("FACTORY", "CHOP_WOOD"),
    "food": Tag("FACTORY", "HARVEST"),
    "mineral": Tag("FACTORY", "MINE"),
    "fish": Tag("FACTORY", "FISH"),
    "site": Tag("FACTORY", "BUILD"),
    "loose wood": Tag("FACTORY", "GATHER", resource="WOOD"),
    "loose food": Tag("FACTORY", "GATHER", resource="FOOD"),
    "loose minerals": Tag("FACTORY", "GATHER", resource="MINERALS"),
    "house": Tag("OBSTACLE"),
    "obstacle": Tag("OBSTACLE"),
    "grass": Tag("NONE"),
}


@dataclass(frozen=True)
class Proposal:
    """One row of the Set Up Scene dialog: similar objects, the tag proposed for them, and the reason."""

    objects: list[Object]
    label: str
    count: int  # with the instances of those that are scattered
    reason: str
    tag: Tag


@dataclass(frozen=True)
class Skipped:
    """The visible objects that get no tag for one reason."""

    objects: list[Object]
    label: str
    reason: str
    can_be_tagged: bool  # it is only a guess that they need none


def propose(scene: Scene, view_layer: ViewLayer) -> tuple[list[Proposal], list[Skipped]]:
    """Propose tags for the scene's untagged objects, without changing anything.

    Every visible mesh belongs to an object of a proposal, or else is listed as skipped.
    """
    scan = SceneScan.now(scene, view_layer)
    finder = ModelFinder(scan)
    named = ((obj, marker_guess(scan, obj)) for obj in scan.hierarchy.objects)
    markers = {
        obj: found for obj, found in named if found and _is_undecided(obj) and scan.visibility.shows(obj)
    }
    finder.helpers |= markers.keys()
    guesses = {model: found for model, found in guess(finder.models()).items() if _is_undecided(model.obj)}
    wanted = {model: found for model, found in guesses.items() if found.kind not in SKIPPED_KINDS}
    return _proposals(wanted) + _marker_proposals(markers), _skipped(scan, finder.helpers, guesses, markers)


def _proposals(guesses: dict[LevelModel, Guess]) -> list[Proposal]:
    alike: dict[tuple[Guess, str], list[LevelModel]] = defaultdict(list)
    for model in sorted(guesses, key=lambda model: model.obj.name_full):
        found = guesses[model]
        has_team = found.kind in LIVING_KINDS or _TAGS[found.kind].role in TEAM_ROLES
        alike[found, team_in(model.own_names() + model.names_above()) if has_team else ""].append(model)
    order = list(_TAGS)
    return [
        _proposal(row, found, team)
        for (found, team), models in sorted(alike.items(), key=lambda item: order.index(item[0][0].kind))
        for row in ([models] if found.by_name else _rows_by_mesh(models))
    ]


def _marker_proposals(markers: dict[Object, Guess]) -> list[Proposal]:
    alike: dict[tuple[Guess, str], list[Object]] = defaultdict(list)
    for obj, found in markers.items():
        alike[found, team_in([obj.name]) if _TAGS[found.kind].role in TEAM_ROLES else ""].append(obj)
    return [
        Proposal(objects, _label(objects), len(objects), found.reason, replace(_TAGS[found.kind], team=team))
        for (found, team), objects in alike.items()
    ]


def _skipped(
    scan: SceneScan, helpers: set[Object], guesses: dict[LevelModel, Guess], markers: Iterable[Object]
) -> list[Skipped]:
    groups: dict[tuple[str, bool], list[Object]] = defaultdict(list)
    for model, found in guesses.items():
        if found.kind in SKIPPED_KINDS:
            groups[found.reason, True].append(model.obj)
    listed = {part.obj for model in guesses for part in model.parts}.union(markers)
    for obj in scan.hierarchy.objects:
        if obj.type in SHAPED_TYPES and obj not in listed and scan.visibility.shows(obj):
            groups[_why_left_alone(scan, obj, helpers), False].append(obj)
    return [Skipped(objects, _label(objects), *key) for key, objects in groups.items()]


def _why_left_alone(scan: SceneScan, obj: Object, helpers: set[Object]) -> str:
    lineage = [obj, *ancestors(obj)]
    if owner_of(obj):
        return "Has a role already"
    if any(map(_is_decided, lineage)):
        return "Is set to have no role"
    if not all(map(is_editable, lineage)):
        return "Is linked from a library"
    if helpers.intersection(lineage):
        return "Is a bone shape, or a model that a tag uses"
    if obj in scan.scatter.all_batches:
        return "Scatters other objects"
    return "Is an unrendered wireframe" if scan.scatter.has_faces(obj) else "Has no faces"


def accept(scene: Scene, view_layer: ViewLayer, proposals: list[tuple[list[Object], Tag]]) -> None:
    """Give each group of objects its tag, and add what those tags need in order to play."""
    for objects, tag in proposals:
        apply_tag(scene, objects, tag)
        for material in water_materials(objects) if tag.role == "LANDSCAPE" and not tag.ground else ():
            material.rts.ground = "WATER"
    complete_tags(scene, view_layer, [obj for objects, _ in proposals for obj in objects])


def _is_undecided(obj: Object) -> bool:
    """Whether a tag may be proposed.

    The user's decisions stay: a role, a click layer, or being left out of a tagged collection.
    """
    is_free = role_of(obj) == "NONE" and role_of(owner_of(obj) or obj) in ("NONE", "LANDSCAPE")
    return is_free and is_editable(obj) and not _is_decided(obj)


def _is_decided(obj: Object) -> bool:
    return obj.is_property_set("rts") and bool(obj.rts.click_layer != "ROLE" or obj.rts.from_collection)


def _rows_by_mesh(models: list[LevelModel]) -> list[list[LevelModel]]:
    """Split models that no name identifies into a row for each mesh, so that the user can tag them apart."""
    by_mesh = defaultdict(list)
    for model in models:
        by_mesh[model.mesh_signature].append(model)
    rows = sorted(by_mesh.values(), key=len, reverse=True)
    common, rare = rows[:MAX_MESH_ROWS], rows[MAX_MESH_ROWS:]
    return [*common, list(chain(*rare))] if rare else common


def _label(objects: list[Object]) -> str:
    names = Counter(base_name(obj.name) for obj in objects)
    label = objects[0].name if len(objects) == 1 else ", ".join(name for name, _ in names.most_common(4))
    return f"{label}, ..." if len(names) > 4 else label


def _proposal(models: list[LevelModel], found: Guess, team: str) -> Proposal:
    objects = [model.obj for model in models]
    reason = f"{found.reason}, scattered" if any(model.instance_count for model in models) else found.reason
    if found.kind == "ground" and water_materials(objects):
        reason += ", with water"
    return Proposal(
        objects,
        _label(objects),
        sum(model.instance_count or 1 for model in models),
        reason,
        replace(_TAGS[found.kind], team=team),
    )
