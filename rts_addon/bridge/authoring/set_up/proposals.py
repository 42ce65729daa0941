"""Groups Set Up Scene's guesses into a short list of proposed tags, and applies those that are accepted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import chain

from bpy.types import Object, Scene, ViewLayer

from ...blender.hierarchy import base_name, owner_of, role_of
from ...scene.scene_scan import SceneScan
from ..tagging import TEAM_ROLES, Tag, apply_tag, complete_tags, is_editable
from .classifier import LIVING_KINDS, Guess, guess
from .keywords import team_in
from .level_models import LevelModel, ModelFinder

MAX_MESH_ROWS = 10  # for each guess made without a name; rarer meshes share one more row
# The tag for each kind, in the order of the dialog's rows.
_TAGS = {
    "unit": Tag("UNIT"),
    "elder": Tag("FACTORY", "FOLLOW"),
    "caravan": Tag("CARAVAN"),
    "ground": Tag("LANDSCAPE"),
    "store": Tag("STORE"),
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
    "water": Tag("OBSTACLE"),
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


def propose(scene: Scene, view_layer: ViewLayer) -> list[Proposal]:
    """Propose tags for the scene's untagged objects, without changing anything."""
    guesses = guess(ModelFinder(SceneScan.now(scene, view_layer)).models())
    alike: dict[tuple[Guess, str], list[LevelModel]] = defaultdict(list)
    for model in sorted(filter(_is_undecided, guesses), key=lambda model: model.obj.name_full):
        found = guesses[model]
        has_team = found.kind in LIVING_KINDS or _TAGS[found.kind].role in TEAM_ROLES
        alike[found, team_in(model.own_names() + model.names_above()) if has_team else ""].append(model)
    order = list(_TAGS)
    return [
        _proposal(row, found, team)
        for (found, team), models in sorted(alike.items(), key=lambda item: order.index(item[0][0].kind))
        for row in ([models] if found.by_name else _rows_by_mesh(models))
    ]


def accept(scene: Scene, view_layer: ViewLayer, proposals: list[tuple[list[Object], Tag]]) -> None:
    """Give each group of objects its tag, and add what those tags need in order to play."""
    for objects, tag in proposals:
        apply_tag(scene, objects, tag)
    complete_tags(scene, view_layer, [obj for objects, _ in proposals for obj in objects])


def _is_undecided(model: LevelModel) -> bool:
    """Whether a tag may be proposed.

    The user's decisions stay: a role, a click layer, or being left out of a tagged collection.
    """
    obj = model.obj
    is_decided = obj.is_property_set("rts") and (obj.rts.click_layer != "ROLE" or obj.rts.from_collection)
    return is_editable(obj) and not is_decided and role_of(owner_of(obj) or obj) in ("NONE", "LANDSCAPE")


def _rows_by_mesh(models: list[LevelModel]) -> list[list[LevelModel]]:
    """Split models that no name identifies into a row for each mesh, so that the user can tag them apart."""
    by_mesh = defaultdict(list)
    for model in models:
        by_mesh[model.mesh_signature].append(model)
    rows = sorted(by_mesh.values(), key=len, reverse=True)
    common, rare = rows[:MAX_MESH_ROWS], rows[MAX_MESH_ROWS:]
    return [*common, list(chain(*rare))] if rare else common


def _proposal(models: list[LevelModel], found: Guess, team: str) -> Proposal:
    names = Counter(base_name(model.obj.name) for model in models)
    label = models[0].obj.name if len(models) == 1 else ", ".join(name for name, _ in names.most_common(4))
    return Proposal(
        [model.obj for model in models],
        f"{label}, ..." if len(names) > 4 else label,
        sum(model.instance_count or 1 for model in models),
        f"{found.reason}, scattered" if any(model.instance_count for model in models) else found.reason,
        replace(_TAGS[found.kind], team=team),
    )
