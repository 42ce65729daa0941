"""Gathers the actions of a file that a unit could play, as they are or after retargeting."""

import re
from functools import cached_property

import bpy
from bpy.types import Action, Object

from ...core.base.problem import Problem
from ..blender.default_names import default_names
from ..blender.hierarchy import BAKED, Hierarchy, ancestors, base_name, is_authored, owner_of
from ..blender.versions import curves_by_slot
from ..blender.visibility import Visibility
from ..retarget.armatures import ArmatureRig
from ..retarget.bone_names import plain_names
from ..retarget.retargeter import RIG_ORIGIN, ClipOrigin, Retargeter, scene_fps
from ..rig import clip_names
from ..rig.actions import GOOD_FIT, fit, keyed_bones, own_actions, players
from ..scene.scene_unit import SceneUnit

RELATED = 0.5  # of another rig's bone names: with as many in common, its clips are retargeted unasked


class ClipPool:
    """The candidates for a unit's states. Another rig's action is retargeted only when it is asked for."""

    def __init__(self, scene_unit: SceneUnit) -> None:
        self._unit = scene_unit
        self._retargeter = Retargeter(scene_unit.parts, scene_unit.unit_type)
        self.tracks = own_actions(scene_unit.parts)
        self.own = {*self.tracks, *(clip.action for clip in scene_unit.unit_type.clips)}
        self.reasons: dict[Action, str] = {}  # why each action that was left out cannot play
        self.words: dict[Action, list[str]] = {}  # of each candidate's name
        self._sources: dict[Action, ArmatureRig] = {}  # of the candidates that need retargeting
        self._made: dict[Action, Action | None] = {}
        self._rigs: dict[Object, tuple[ArmatureRig, bool]] = {}  # with whether it is the unit's twin
        for action in bpy.data.actions:
            if BAKED not in action and self._admit(action):
                self.words[action] = self._words_of(action)

    def plays_as_it_is(self, action: Action) -> bool:
        return action not in self._sources

    def is_made_for_it(self, action: Action) -> bool:
        return action in self.own or action in self._sources or fit(action, self._unit.parts) == 1

    def playable(self, action: Action) -> Action | None:
        """Return the action or its retargeted copy. If there is none, `reasons` says why."""
        if action in self._sources and action not in self._made:
            source = self._sources[action]
            try:
                made = self._retargeter.retarget(source, action, self._copy_name(action), _origin_of(source))
            except Problem as problem:
                made, self.reasons[action] = None, str(problem).rstrip(".")
            self._made[action] = made
        return self._made.get(action, action)

    def settle(self, wired: set[Action]) -> set[Action]:
        """Keep the copies that were wired and remove the others. Returns the originals of the first."""
        for action, made in self._made.items():
            if made in wired and made:
                self._retargeter.keep(made, action.name, _origin_of(self._sources[action]))
        used = {action for action, made in self._made.items() if made in wired}
        bpy.data.batch_remove([made for made in self._made.values() if made and made not in wired])
        return used

    def _copy_name(self, action: Action) -> str:
        clip = action.name.rpartition("|")[2] if self.words.get(action) else action.name
        return f"{clip} ({self._unit.unit_type.name})"

    def _admit(self, action: Action) -> bool:
        rating, bones, rig = fit(action, self._unit.parts), keyed_bones(action), self._retargeter.rig
        if action in self.own and rating >= GOOD_FIT:
            return True
        if bones and rig and (maker := self._maker_of(action, bones)):
            source, is_twin = self._rig_of(maker)
            if not is_twin:
                shared = set(plain_names(source.names)) & set(plain_names(rig.names))
                is_a_clip_file = not owner_of(maker) and all(p.obj.type != "MESH" for p in source.parts)
                if len(shared) < RELATED * len(source.names) and not is_a_clip_file:
                    return False  # it is another character's
                self._sources[action] = source
                return True
        if bones and rig and rating < GOOD_FIT and (rating or action.users <= action.use_fake_user):
            self.reasons[action] = (
                f"only {rating:.0%} of its bones are this rig's, and its own rig is not in the file."
                " Bring it in with Import Clips"
            )
        return rating >= GOOD_FIT

    def _maker_of(self, action: Action, bones: set[str]) -> Object | None:
        """The armature of another model that the action was made for, if that is known."""
        if holders := self._holders.get(action):
            return holders[0]
        own = [part.obj for part in self._unit.parts if part.obj.type == "ARMATURE"]
        names = {action.name.partition("|")[0], *curves_by_slot(action)}
        if any(obj.name in names and bones <= set(obj.data.bones.keys()) for obj in own):
            return None
        able = [obj for obj in self._other_rigs if bones <= set(obj.data.bones.keys())]
        if named := [obj for obj in able if obj.name in names]:
            return named[0]
        return able[0] if able and not any(bones <= set(obj.data.bones.keys()) for obj in own) else None

    @cached_property
    def _other_rigs(self) -> list[Object]:
        own = {part.obj for part in self._unit.parts}
        rigs = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and is_authored(obj))
        return [obj for obj in rigs if obj not in own and obj.pose and obj.data.bones]

    @cached_property
    def _holders(self) -> dict[Action, list[Object]]:
        found: dict[Action, list[Object]] = {}
        for obj in self._other_rigs:
            unit_type = owner.rts.unit_type if (owner := owner_of(obj)) else None
            listed = [clip.action for clip in unit_type.clips] if unit_type else []
            for action in (*(user.action for _, user in players(obj)), *listed):
                found.setdefault(action, []).append(obj)
        return found

    def _rig_of(self, obj: Object) -> tuple[ArmatureRig, bool]:
        if obj not in self._rigs:
            source, own = rig_in_scene(obj), self._retargeter.rig
            self._rigs[obj] = source, bool(own and source.twin_names(own))
        return self._rigs[obj]

    @cached_property
    def _affix(self) -> str:
        objects = [part.obj for part in self._unit.parts]
        rigs = [obj for obj in (*objects, *self._other_rigs) if obj.type == "ARMATURE" or obj.animation_data]
        names = sorted({base_name(obj.name) for obj in (self._unit.obj, *rigs)}, key=len, reverse=True)
        return "|".join(map(re.escape, names))

    def _words_of(self, action: Action) -> list[str]:
        """The words of an action's name, less its rig's, which importers add and may be `Death Knight`."""
        affix, suffix = self._affix, "|".join(map(re.escape, default_names("Action")))
        name = base_name(action.name).removesuffix(f" ({self._unit.unit_type.name})")
        name = re.sub(rf"^({affix})[_ :-]|_({affix})(\.\d+)?$", "", name)
        name_words = [clip_names.words_of(text) for text in (name, *self.tracks.get(action, ()))]
        is_default = re.fullmatch(rf"({affix})(\.\d+)?({suffix})", name)
        words = next(filter(None, name_words[1:] if is_default else name_words), [])
        is_just_forward = "forward" in name.lower() and not clip_names.state_of(words)
        return [*words, "ahead"] if is_just_forward else words  # `Tank_Forward`


def rig_in_scene(obj: Object) -> ArmatureRig:
    """An armature with its own meshes, and with its unit's other parts if it has been tagged."""
    hierarchy, visibility = Hierarchy(bpy.context.scene.objects), Visibility(bpy.context.view_layer)
    above = [each for each in ancestors(obj) if len(hierarchy.children(each)) == 1]
    for top in filter(None, (owner_of(obj), *above[:1], obj)):
        parts = hierarchy.parts(top, visibility)
        if obj in (objects := [part.obj for part in parts]):
            break
    return ArmatureRig(parts, objects.index(obj))


def _origin_of(rig: ArmatureRig) -> ClipOrigin:
    return ClipOrigin(RIG_ORIGIN + rig.obj.name, rig.obj.name, scene_fps())
