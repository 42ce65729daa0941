"""Estimates how much a bake will add to the file before anything is played, and enforces the limits."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import RenderSettings, Scene

from ...core.base.problem import Problem
from ...core.navigation.geometry.level import Medium
from ...core.scenario.animation.clips import BLENDED_GAITS
from ...core.scenario.animation.states import fallback_state
from ...core.scenario.orders import Spawn, Train
from ..armies import pose_cache, pose_index
from ..protocols import TakeProperties, UnitTypeProperties
from ..scene.clip_reader import props_of
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit
from ..storage.wiring import machines_of, wired_clips
from ..takes.takes import length_of
from .sampling.army_samples import frame_bytes
from .sampling.census import Census, Slots

MAX_BYTES = 1_000_000_000  # of the armies' records
MAX_UNIT_FRAMES = 2_000_000  # of real rigs
MAX_MEMBERS_AS_RIGS = 500
MOST_COPIES_AS_RIGS = 150  # trained and spawned units in a whole take, beyond which some become instances
SLOWEST_RATE = 24  # frames a second, for the rigs' limit: fewer frames still need every tick
LAST_FRAME = 1_048_574  # of any scene
_BRINGING = Spawn.KIND.identifier, Train.KIND.identifier  # the orders that bring units into play

# Bytes in an uncompressed file, as measured.
_SCENE = 60_000
_ARMY, _MEMBER = 210_000, 40  # its nodes, and what stays the same about a member
_VERTEX, _POSED_VERTEX = 120, 13  # of its mesh, with a share of the faces; and in one pose
_OBJECT, _BONE = 2_500, 1_100  # of a real rig
_STRIPS_A_SECOND, _KEYS_A_BONE_SECOND = 4_000, 3_500  # these vary with the take
_FOOT_IK_A_SECOND = 18_000  # of a biped that walks half of the time
_KEY = 72  # one keyframe


@dataclass(frozen=True)
class _UnitCost:
    """The counts that decide how many bytes one tagged unit or army adds to a bake."""

    members: int  # 0 if it is not baked from a pose cache
    objects: int
    bones: int
    pose_bytes: int  # of its cached poses and its mesh
    has_props: bool
    has_foot_ik: bool
    tilts: bool

    @property
    def frame_bytes(self) -> int:
        return frame_bytes(self.members, self.has_props, self.tilts)

    def instance_bytes(self, frames: int) -> float:
        return _ARMY + _MEMBER * self.members + self.pose_bytes + frames * self.frame_bytes


@dataclass(frozen=True)
class BakeEstimate:
    """The length and the expected size of a bake."""

    frames: int
    size: float  # bytes
    is_whole: bool = True  # False while it leaves out units that may come into play later
    foot_ik_size: float = 0  # the part of the size that is a guess at the keys of foot IK

    def with_layer_keys(self, count: int) -> "BakeEstimate":
        """Replace that guess by the keys that were written, since it depends on how much the units walk."""
        return replace(self, size=self.size - self.foot_ik_size + _KEY * count, foot_ik_size=0)

    def __str__(self) -> str:
        megabytes = self.size / 1e6
        decimals = 1 if megabytes < 10 else 0
        size = f"{megabytes:,.{decimals}f} MB"
        return f"{self.frames:,} frames, " + (f"about {size}" if self.is_whole else f"{size} or more")


class BakeEstimator:
    """Estimates the bakes of one scene. It holds no Blender data, so a panel may keep it."""

    def __init__(self, scan: SceneScan) -> None:
        self._units = [_measure(each, scan, each.army.count if each.army else 0) for each in scan.scene_units]
        self._has_sources = bool(scan.unit_models or scan.with_role("SPAWN_POINT"))
        self._has_models = self._has_sources or bool(scan.with_role("BUILDING"))

    @property
    def has_armies(self) -> bool:
        return self._has_models or any(unit.members for unit in self._units)

    def plan(self, scene: Scene, take: TakeProperties | None, seconds: float = 0) -> BakeEstimate:
        """Estimate a bake, or raise a Problem past a limit. At 0 seconds, the take gives the length."""
        seconds, fps = seconds or _length_of(take), scene.render.fps / scene.render.fps_base
        armies = [unit for unit in self._units if unit.members and as_instances(take)]
        rigs = [(unit, unit.members or 1) for unit in self._units if not unit.members or not armies]
        records = fps * sum(unit.frame_bytes for unit in armies)  # a second
        if (members := sum(unit.members for unit, _ in rigs)) > MAX_MEMBERS_AS_RIGS:
            fault = f"the armies have {members:,} members, and {MAX_MEMBERS_AS_RIGS} can be real rigs"
            raise Problem("Bake", fault, "Set Armies to Instances, or lower their Counts")
        _require_few_bytes(records, seconds)
        _require_few_keys(sum(count for _, count in rigs), seconds, fps, scene.frame_start)
        frames = max(math.ceil(seconds * fps - 1e-4), 1) + 1
        size = _SCENE + sum(unit.instance_bytes(frames) for unit in armies)
        brings_units = take and any(order.kind in _BRINGING for order in take.orders)
        without_rigs = BakeEstimate(frames, size, not (self._has_sources or brings_units))
        return _with_rigs(without_rigs, rigs, seconds, as_strips(take))


def counted_estimate(
    scan: SceneScan, census: Census, slots: Slots, looks: set[int], frames: int, strips: bool
) -> BakeEstimate:
    """Estimate a bake whose units have all been counted. `looks` are those that become instances."""
    seconds, size = (frames - 1) * scan.scene.render.fps_base / scan.scene.render.fps, float(_SCENE)
    rigs = []
    for look, count in Counter(slots.table.scene_unit.tolist()).items():
        if scene_unit := census.roster.scene_units.get(look):
            unit = _measure(scene_unit, scan, count * (look in looks))
            if unit.members:
                size += unit.instance_bytes(frames)
            else:
                rigs.append((unit, count))
    return _with_rigs(BakeEstimate(frames, size), rigs, seconds, strips)


def instanced_looks(census: Census, armies_as_instances: bool, frames: int, fps: float) -> set[int]:
    """Choose the looks that are baked as instances, or raise a Problem if the others are too many.

    Armies are, and then the commonest of the trained and spawned units, until the rest can be real rigs.
    """
    roster, copies = census.roster, census.copies()
    units = {look: each for look, each in roster.scene_units.items() if not roster.looks[look].copies_for}
    armies = {look: each.army.count for look, each in units.items() if each.army}
    alone, looks = len(units) - len(armies), set(armies)
    if not armies_as_instances:
        if (count := sum(armies.values()) + copies.total()) > MAX_MEMBERS_AS_RIGS:
            fault = (
                f"{count:,} units are trained, spawned or in armies, and {MAX_MEMBERS_AS_RIGS} can be rigs"
            )
            raise Problem(
                "Bake", fault, "Set Armies to Instances, or bake a shorter time with Only the First"
            )
        _require_few_keys(alone + count, (frames - 1) / fps, fps, 0)
        return set()
    room = min(MOST_COPIES_AS_RIGS, MAX_UNIT_FRAMES * min(fps / SLOWEST_RATE, 1) / frames - alone)
    while copies and copies.total() > room:
        looks.add(look := copies.most_common(1)[0][0])
        del copies[look]
    return looks


def require_small_records(counts: Iterable[int], frames: int, fps: float) -> None:
    """Raise a Problem if instanced armies of these sizes are too much for a bake of this length."""
    _require_few_bytes(fps * sum(frame_bytes(count, False, False) for count in counts), (frames - 1) / fps)


def _require_few_bytes(a_second: float, seconds: float) -> None:
    if seconds * a_second > MAX_BYTES:
        fault = (
            f"{seconds:.0f} seconds of these armies would take {seconds * a_second / 1e6:,.0f} MB, "
            f"and the limit is {MAX_BYTES / 1e6:,.0f} MB"
        )
        raise Problem("Bake", fault, f"{_at_most(MAX_BYTES / a_second)}, or lower their Counts")


def as_instances(take: TakeProperties | None) -> bool:
    return not take or take.bake_armies == "INSTANCES"


def as_strips(take: TakeProperties | None) -> bool:
    return not take or take.bake_poses == "STRIPS"


def _length_of(take: Any) -> float:
    return float(take.bake_seconds) if take and take.bake_seconds else length_of(take)


def _require_few_keys(rigs: int, seconds: float, fps: float, first_frame: int) -> None:
    most = min(MAX_UNIT_FRAMES / max(rigs, 1) / max(fps, SLOWEST_RATE), (LAST_FRAME - first_frame) / fps)
    if seconds > most:
        fault = f"{seconds:.0f} seconds of {rigs} {'units' if rigs > 1 else 'unit'} are too long"
        raise Problem("Bake", fault, _at_most(most))


def _at_most(seconds: float) -> str:
    return f"Bake at most {math.floor(seconds)} seconds with Only the First"


def _with_rigs(
    estimate: BakeEstimate, rigs: list[tuple[_UnitCost, int]], seconds: float, as_strips: bool
) -> BakeEstimate:
    """Add so many real rigs of each unit."""
    size = sum(count * _rig_bytes(unit, seconds, as_strips) for unit, count in rigs)
    foot_ik = _FOOT_IK_A_SECOND * seconds * sum(count for unit, count in rigs if unit.has_foot_ik)
    return replace(estimate, size=estimate.size + size + foot_ik, foot_ik_size=foot_ik)


def _rig_bytes(unit: _UnitCost, seconds: float, as_strips: bool) -> float:
    keys = _STRIPS_A_SECOND + (0 if as_strips else _KEYS_A_BONE_SECOND * (unit.bones + unit.objects - 1))
    return _OBJECT * (unit.objects + 1) + _BONE * unit.bones + keys * seconds


def _measure(scene_unit: SceneUnit, scan: SceneScan, members: int) -> _UnitCost:
    bones = sum(len(part.obj.pose.bones) for part in scene_unit.parts if part.obj.pose)
    kind = scene_unit.unit_type
    has_foot_ik = bool(kind and kind.foot_ik and kind.locomotion == "LEGS")
    has_foot_ik = has_foot_ik and any(gait in wired_clips(kind) for gait in BLENDED_GAITS)
    if not members:
        return _UnitCost(0, len(scene_unit.parts), bones, 0, False, has_foot_ik, False)
    vertices = pose_cache.vertex_count(scene_unit, scan.depsgraph, to_render=True)
    poses = min(_pose_count(scene_unit.unit_type, scan.scene.render), pose_cache.MOST_POSES)
    armies = max(sum(bool(each.army) for each in scan.scene_units), 1)
    pose_bytes = _POSED_VERTEX * min(poses * vertices, pose_cache.room_for(armies)) + _VERTEX * vertices
    has_props, tilts = bool(props_of(scene_unit)), _tilts(scene_unit, scan)
    return _UnitCost(members, len(scene_unit.parts), bones, pose_bytes, has_props, has_foot_ik, tilts)


def _tilts(scene_unit: SceneUnit, scan: SceneScan) -> bool:
    """Whether it has a roll and a pitch. Flyers and boats do, and hulls and long bodies on uneven ground."""
    kind = scene_unit.unit_type
    if scene_unit.medium != Medium.LAND:
        return True
    stats = scene_unit.size.stats(kind)
    if not kind or (kind.locomotion == "LEGS" and stats["length"] <= 2 * stats["radius"]):
        return False
    try:
        return not scan.terrain()[1].is_level
    except Problem:  # the scene check reports what is wrong with the landscape
        return False


def _pose_count(unit_type: UnitTypeProperties, render: RenderSettings) -> int:
    """Estimate the size of the pose cache from the wiring. Reading the clips would stall a panel."""
    clips, states = wired_clips(unit_type), machines_of(unit_type).all_states()

    def wired(names: Iterable[str]) -> list[str]:
        shown = {fallback_state(name, clips, states) for name in names}
        return [name for name in clips if name in shown]

    shoots = unit_type and unit_type.attack != "MELEE"
    gaits = wired(name for name, state in states.items() if state.playback == "gait" and not state.upper_body)
    masked = wired(name for name, state in states.items() if state.upper_body and (shoots or name != "shoot"))
    count = 1
    steps: dict[str, int] = {}  # of each state's first clip
    for state, choices in clips.items():
        rate = render.fps / render.fps_base * (1 if state in gaits else unit_type.wiring[state].rate)
        for start, end in (choice.action.frame_range for choice in choices):
            own = pose_index.steps_for((end - start) / rate, state in gaits)
            count += own
            steps.setdefault(state, own)
    mixes = 0
    if all(gait in gaits for gait in BLENDED_GAITS) and unit_type.blend_gaits:
        mixes = pose_index.MIX_LEVELS - 1
        count += mixes * min(max(steps[gait] for gait in BLENDED_GAITS), pose_index.MOST_MIX_STEPS)
    legs, arms = (sum(len(clips[name]) for name in names if name != "idle") for names in (gaits, masked))
    return count + (legs + mixes) * arms * math.prod(pose_index.GRID_STEPS)
