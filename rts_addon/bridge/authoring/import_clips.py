"""Import Clips: brings the clips of files or of other unit types to a unit, and wires them."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer
from mathutils import Vector

from ...core.base.geometry2d import to_points
from ...core.base.problem import Problem
from ..blender.hierarchy import Hierarchy, Part, ancestors, armature_of, base_name
from ..blender.meshes import read_all
from ..blender.versions import curves_by_slot, remove_curves
from ..blender.visibility import Visibility
from ..retarget.armatures import ArmatureRig, main_armature
from ..retarget.captures import LONG_TAKE
from ..retarget.clip_files import LoadedFile, clip_name, loaded, retime
from ..retarget.retargeter import RIG_ORIGIN, UNIT_ORIGIN, ClipOrigin, Retargeter, scene_fps
from ..rig import clip_names
from ..rig.actions import bone_of, curves_of, fit, path_for_bone
from ..rig.channels import TRANSFORM
from ..scene.scene_scan import SceneScan
from ..storage.wiring import add_missing_wires, wired_clips
from .auto_wire import wire
from .clip_pool import rig_in_scene
from .tagging import tag

_LENT_SETTINGS = ("playback", "body", "root_motion", "hit", "rate")


@dataclass
class ClipReport:
    """What an import has brought, and what it has left out."""

    actions: list[Action] = field(default_factory=list)
    retargeted: int = 0
    left_out: list[Problem] = field(default_factory=list)


class ClipImporter:
    """Brings clips to one unit. A clip that fails is noted in the report, and the others come in."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, unit: Object) -> None:
        self._scene, self._view_layer, self._unit = scene, view_layer, unit
        scene_unit = SceneScan.now(scene, view_layer).scene_unit(unit)
        self._unit_type = scene_unit.unit_type
        if not self._unit_type or not self._unit_type.is_editable:
            raise Problem(unit.name, "has no unit type that can be edited", "Make one in the Unit Type panel")
        self._retargeter = Retargeter(scene_unit.parts, self._unit_type)
        self._had_a_gait = bool({"walk", "run"} & wired_clips(self._unit_type).keys())
        self.report = ClipReport()

    def read_files(self, paths: Sequence[Path], progress: Callable[[float], None] = lambda _: None) -> None:
        for number, path in enumerate(paths):
            progress(number / len(paths))
            try:
                with loaded(path, self._view_layer) as file:
                    self._read(file)
            except Problem as problem:
                self.report.left_out.append(problem)
        for clip in self._unit_type.clips:  # a file's own action had the name until now
            is_numbered = clip.action in self.report.actions and base_name(clip.action.name) == clip.name
            if is_numbered and clip.name not in bpy.data.actions:
                clip.action.name = clip.name

    def borrow_from(self, name: str) -> None:
        """Retarget another unit type's wired actions, and wire them to those same states that are empty."""
        units = SceneScan.now(self._scene, self._view_layer).units_and_models
        lender = next((each for each in units if each.unit_type and each.unit_type.name == name), None)
        if not lender or lender.unit_type == self._unit_type:
            raise Problem(name, "is not the type of another unit in this scene")
        unit_type, index = lender.unit_type, main_armature(lender.parts)
        if index is None or not wired_clips(unit_type):
            raise Problem(unit_type.name, "has no armature with wired actions to lend")
        source = ArmatureRig(lender.parts, index)
        origin = ClipOrigin(UNIT_ORIGIN + unit_type.name, unit_type.name, scene_fps())
        empty = set(wired_clips(unit_type)) - set(wired_clips(self._unit_type))
        actions = {state: [clip.action for clip in clips] for state, clips in wired_clips(unit_type).items()}
        self.borrow(source, actions, origin)
        for state in empty.intersection(wired_clips(self._unit_type)):
            for key in _LENT_SETTINGS:
                setattr(self._unit_type.wiring[state], key, getattr(unit_type.wiring[state], key))

    def borrow(self, source: ArmatureRig, actions: dict[str, list[Action]], origin: ClipOrigin) -> None:
        """Retarget actions that are given by state. Those after a state's first become its variants."""
        add_missing_wires(self._unit_type)
        made = {}
        for action in dict.fromkeys(action for choices in actions.values() for action in choices):
            name = f"{action.name.rpartition('|')[2]} ({self._unit_type.name})"
            made[action] = self._retarget(source, action, name, origin, base_name(action.name))
        for state, choices in actions.items():
            own, usable = self._unit_type.wiring.get(state), [made[each] for each in choices if made[each]]
            if own and usable and state not in wired_clips(self._unit_type):
                own.action = usable[0]
                for variant in usable[1:]:
                    own.variants.add().action = variant

    def renew_from_rig(self, name: str) -> None:
        """Retarget again the actions that Auto Wire took from another armature in the scene."""
        obj = self._scene.objects.get(name)
        if not obj or not obj.pose:
            raise Problem(name, "is no longer an armature in this scene")
        origin = ClipOrigin(RIG_ORIGIN + name, name, scene_fps())
        for clip in [clip.name for clip in self._unit_type.clips if clip.origin == origin.key]:
            if action := bpy.data.actions.get(clip):
                self._retarget(rig_in_scene(obj), action, f"{clip} ({self._unit_type.name})", origin, clip)

    def finish(self) -> ClipReport:
        """Wire what has come in. A guess that Auto Wire made earlier gives way to a better clip."""
        scene_unit = SceneScan.now(self._scene, self._view_layer).scene_unit(self._unit)
        wire(scene_unit, reconsider=bool(self.report.actions), is_new=not self._had_a_gait)
        notes = [*map(str, self.report.left_out), *self._unit_type.clip_notes.splitlines()]
        self._unit_type.clip_notes = "\n".join(notes)
        return self.report

    def _read(self, file: LoadedFile) -> None:
        source = _main_rig(file.objects, self._view_layer)
        actions = [action for action in file.actions if source and _keys_bones(action, source)]
        if not actions:  # such as a character that is made of separate objects
            source, parts = None, self._retargeter.parts
            actions = [action for action in file.actions if _moves_parts(action, parts)]
        if not actions and (file.actions or not any(obj.type == "MESH" for obj in file.objects)):
            raise Problem(file.origin.label, f"has no clip that moves {self._unit.name}")
        if not actions:
            raise Problem(file.origin.label, "is a model without clips")
        rig = self._retargeter.rig
        twins = source.twin_names(rig) if source and rig and not file.origin.is_capture else None
        numbers = range(1, len(actions) + 1) if len(actions) > 1 else [None]
        names = [clip_name(action, file, number) for action, number in zip(actions, numbers, strict=True)]
        for action, name in zip(actions, names, strict=True):
            is_long = action.frame_range[1] - action.frame_range[0] > LONG_TAKE * file.origin.fps
            needs_cutting = is_long and clip_names.state_of(clip_names.words_of(name)) in clip_names.GAITS
            if source and (twins is None or needs_cutting or _moves_its_object(action)):
                made = self._retarget(source, action, name, file.origin)
            else:
                if twins:
                    _rebind(action, twins)
                retime(action, file.origin.fps)
                action.name = name
                made = self._retargeter.keep(action, name, file.origin)
                self.report.actions.append(made)
            file.kept.update(filter(None, [made]))

    def _retarget(
        self, source: ArmatureRig, action: Action, name: str, origin: ClipOrigin, key: str = ""
    ) -> Action | None:
        try:
            made = self._retargeter.retarget(source, action, name, origin)
        except Problem as problem:
            if not any(
                each.fault == problem.fault and each.subject == origin.label for each in self.report.left_out
            ):
                self.report.left_out.append(Problem(origin.label, problem.fault, problem.remedy))
            return None
        self.report.actions.append(self._retargeter.keep(made, key or name, origin))
        self.report.retargeted += 1
        return made


def import_character(scene: Scene, view_layer: ViewLayer, paths: Iterable[Path]) -> tuple[Object, Path]:
    """Import the model among some files at the 3D cursor, tag it as a unit, and return it with its file."""
    place, unread = _ground_at_cursor(scene, view_layer), []

    def unlikely(path: Path) -> tuple[bool, int]:
        words = clip_names.words_of(path.stem)
        is_a_clip = clip_names.state_of(words) or re.search("(?i)@|anim(?!al)|clips|motion", path.stem)
        return bool(is_a_clip), -path.stat().st_size

    for path in sorted((p for p in paths if p.is_file() and p.suffix.lower() != ".bvh"), key=unlikely):
        try:
            with loaded(path, view_layer, with_textures=True) as file:
                model = _keep_model(file, scene, view_layer, place)
        except Problem as problem:
            unread.append(problem)
            continue  # it is named when its clips are read
        if model:
            view_layer.update()
            for obj in list(view_layer.objects):
                obj.select_set(obj in model)
            units = tag(scene, view_layer, model, "UNIT", "")
            unit = view_layer.objects.active = units[0]
            unit_type = unit.rts.unit_type
            if unit_type and unit_type.users == len(units) == 1 and not unlikely(path)[0]:
                unit_type.name = path.stem
            return unit, path
    fault = "No unit is selected, and none of the files has a character"
    if unread:
        raise Problem("", f"{fault}. {unread[0].subject} {unread[0].fault}", unread[0].remedy)
    raise Problem("", fault, "Select the unit first")


def _ground_at_cursor(scene: Scene, view_layer: ViewLayer) -> Vector:
    """The 3D cursor's place, on the landscape's nearest floor. The origin is often inside a hill."""
    scan, place = SceneScan.now(scene, view_layer), scene.cursor.location.copy()
    with suppress(Problem):  # the panel lists a landscape's faults
        if terrain := scan.landscape.terrain():
            place.z = scan.ground_of(terrain).height_at(to_points([place[:2]]), np.array([place.z])).item()
    return place


def _keep_model(file: LoadedFile, scene: Scene, view_layer: ViewLayer, place: Vector) -> list[Object]:
    model = [obj for obj in file.objects if obj.visible_get() and obj.type not in ("CAMERA", "LIGHT")]
    meshes = [obj for obj in model if obj.type == "MESH"]
    if not any(armature_of(obj) or obj.animation_data for obj in meshes):
        return []
    active = view_layer.active_layer_collection
    collection = active.collection if active and active.collection.is_editable else scene.collection
    for obj in model:
        collection.objects.link(obj)
        if not obj.parent:
            obj.location += place
            if obj.animation_data:  # its keys would pull it back to the origin
                obj.animation_data.action = None
    for action in file.actions:
        retime(action, file.origin.fps)
        if len(file.actions) == 1:
            action.name = clip_name(action, file, None)
        action.use_fake_user = True
    file.kept.update(model, file.actions)
    return model


def _main_rig(objects: list[Object], view_layer: ViewLayer) -> ArmatureRig | None:
    rigs = [obj for obj in objects if obj.type == "ARMATURE" and obj.data.bones and obj.pose]
    if not rigs:
        return None
    rig = max(rigs, key=lambda obj: len(obj.data.bones))
    parts = Hierarchy(objects).parts([rig, *ancestors(rig)][-1], Visibility(view_layer))
    return ArmatureRig(parts, [part.obj for part in parts].index(rig))


def _keys_bones(action: Action, rig: ArmatureRig) -> bool:
    curves = curves_of(action, rig.parts).items()
    return any(part == rig.index and bone_of(path) and c.id_data == action for (part, path, _), c in curves)


def _moves_parts(action: Action, parts: list[Part]) -> bool:
    return len({part for part, _, _ in curves_of(action, parts)}) > 1 or fit(action, parts) == 1


def _moves_its_object(action: Action) -> bool:
    """Whether the clip moves the armature itself, as Unreal's root motion does."""
    curves = [c for slot in curves_by_slot(action).values() for c in slot if c.data_path in TRANSFORM]
    keys = [read_all(curve.keyframe_points, "co", np.float32, 2)[:, 1] for curve in curves]
    return any(np.ptp(values) > 1e-4 for values in keys if len(values))


def _rebind(action: Action, names: dict[str, str]) -> None:
    """Give an imported action the unit's bone names, and drop the keys that place the file's own armature."""
    remove_curves(action, lambda curve: curve.data_path in TRANSFORM)
    for curves in curves_by_slot(action).values():
        for curve in curves:
            if (bone := bone_of(curve.data_path)) in names and bone and names[bone] != bone:
                curve.data_path = path_for_bone(curve.data_path, names[bone])
