"""Places a retargeted body so that its feet meet the ground, and stay planted where the source's do.

Scaling the hips' path by the length of the legs is not enough, since thighs, shins and feet differ by other
factors. Bending the legs with IK would change the pose. So the whole body is moved: up or down until it
stands on the foot that the source stands on, and sideways until that foot keeps its place on the ground.
A long foot that would dig in is turned level at the ankle.
"""

from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Bools, Floats
from .bone_names import SIDES
from .figure import Figure
from .skeleton import UP, SkeletonMotion, shortest_arc

# Shares of a leg's length.
CONTACT = 0.01  # how far above the lowest point of a sole its contact fades
NEAR_GROUND = 0.05
AIRBORNE = 0.1
THICKNESS = 0.1  # of a body that has no mesh, round its joints
SINKS = 0.02  # how far a foot may go into the ground
STILL = 0.004  # in a frame
LOOPS = 0.15  # between the first and the last pose of a cycle

SLIPS = 0.5  # of the ground's speed: a foot that moves faster over it is not planted
LEVELLING = np.linspace(0, 1, 9)
MOST_TRIED = 48


@dataclass(frozen=True, eq=False)
class _RestingPoints:
    """The paths of the points on which a body can rest."""

    paths: Floats  # [F, V, 3]
    feet: list[Bools]  # [V] for each side, if it is a humanoid
    rest_level: float

    @property
    def lowest(self) -> Floats:
        return self.paths[..., 2].min(axis=1)

    @property
    def soles(self) -> list[Floats]:
        return [self.paths[:, foot] for foot in self.feet]

    @property
    def sole_heights(self) -> Floats:
        return np.array([sole[..., 2].min(axis=1) for sole in self.soles])  # [2, F]


def place_body(
    theirs: Figure,
    source: SkeletonMotion,
    mine: Figure,
    posed: SkeletonMotion,
    moved: list[int],
    scale: float,
    is_capture: bool,
) -> None:
    """Shift the `moved` bones of `posed` in place. `scale` takes the source's lengths to the target's."""
    if not mine.roles and not (len(theirs.skeleton.skin) and len(mine.skeleton.skin)):
        return
    model = _resting_points(theirs, source)
    length = theirs.leg_length if theirs.roles else theirs.skeleton.size / 2
    ground = _ground(model, length, is_capture)
    own = _resting_points(mine, posed)
    floor = own.rest_level
    rise = floor + scale * np.maximum(model.lowest - ground, 0) - own.lowest
    if not mine.roles:
        posed.heads[:, moved, 2] += rise[:, None]
        return
    path = theirs.middle("upper_leg", source.heads) - theirs.middle("upper_leg")
    if is_capture or np.linalg.norm(path[0, :2]) > length:
        path -= path[0]
    shift = mine.middle("upper_leg") + scale * path - mine.middle("upper_leg", posed.heads)
    loops = _loops(source, theirs, length)
    planted, ground_step = _planted(model, ground, length)
    stands = _at_frames(planted, loops)
    on_feet = (stands * (floor - own.sole_heights)).sum(axis=0)
    shift[:, 2] = _smoothed(on_feet + (1 - stands.sum(axis=0)) * rise, loops)
    posed.heads[:, moved] += shift[:, None]
    clearances = (
        scale * np.clip(model.sole_heights - ground, 0, AIRBORNE * length) * np.clip(1 - 2 * stands, 0, 1)
    )
    for side, clearance in enumerate(clearances):
        _level_foot(mine, posed, side, floor + clearance, loops)
    own = _resting_points(mine, posed)
    posed.heads[:, moved, 2] += np.maximum(floor - SINKS * scale * length - own.lowest, 0)[:, None]
    steps = np.array([_contact_steps(sole, scale * length) for sole in own.soles]) - scale * ground_step
    posed.heads[:, moved, :2] -= _slipped(steps, planted, loops)[:, None]


def _ground(model: _RestingPoints, length: float, is_capture: bool) -> float:
    """The source's ground level: that of its soles at rest, unless the clip was made on another."""
    usual = float(np.quantile(model.lowest, 0.2))
    if is_capture or model.lowest.max() < model.rest_level - AIRBORNE * length:
        return usual
    is_flying = model.lowest.min() > model.rest_level + AIRBORNE * length
    stood_at_origin = abs(model.rest_level) < AIRBORNE * length
    return model.rest_level if is_flying and stood_at_origin else max(usual, model.rest_level)


def _resting_points(figure: Figure, motion: SkeletonMotion) -> _RestingPoints:
    """Arms, capes and weapons are left out, or a long sword would lift its bearer off the ground."""
    skeleton, roles = figure.skeleton, figure.roles
    feet = [skeleton.below(roles[f"foot.{side}"]) for side in SIDES if roles]
    trunk = [bone for role, bone in roles.items() if "." not in role or "leg" in role]
    owners = skeleton.weights.argmax(axis=1) if len(skeleton.skin) else np.zeros(0, int)
    on_feet = [np.isin(owners, foot) for foot in feet]
    if len(owners) and all(foot.any() for foot in on_feet):
        kept = np.any([*on_feet, np.isin(owners, trunk)], axis=0) | (not roles)
        paths = motion.deform(skeleton, skeleton.skin[kept], skeleton.weights[kept])
        return _RestingPoints(paths, [foot[kept] for foot in on_feet], float(skeleton.skin[kept, 2].min()))
    # Without a mesh, the soles are flat under the joints of the feet.
    joints = [bone for foot in feet for bone in foot]
    lowest = skeleton.heads[joints, 2].min()
    level = 0.0 if 0 <= lowest < 2 * AIRBORNE * figure.leg_length else float(lowest)
    soles = [motion.carry(skeleton, bone, np.array([[*skeleton.heads[bone, :2], level]])) for bone in joints]
    paths = np.concatenate([*soles, motion.heads[:, trunk] - UP * THICKNESS * figure.leg_length], axis=1)
    return _RestingPoints(paths, [np.isin(joints + trunk, foot) for foot in feet], level)


def _planted(model: _RestingPoints, ground: float, length: float) -> tuple[Floats, Floats]:
    """Return how much each foot bears the body [2, F - 1], and how the ground moves [2] in a frame.

    Height alone does not tell, since a swinging toe often drags. A planted foot is low and moves with the
    ground, which in a gait on the spot runs backwards: its step is the one that most frames agree with.
    """
    soles = [sole[:, :: sole.shape[1] // 100 + 1] for sole in model.soles]
    steps = [np.diff(sole[..., 0] + 1j * sole[..., 1], axis=0) for sole in soles]
    heights = [np.maximum(sole[1:, :, 2], sole[:-1, :, 2]) - ground for sole in soles]

    def slips(ground_step: complex) -> Floats:
        return np.array(
            [
                np.where(height < NEAR_GROUND * length, np.abs(step - ground_step), np.inf).min(axis=1)
                for step, height in zip(steps, heights, strict=True)
            ]
        )

    def misfit(ground_step: complex) -> float:
        least = slips(ground_step).min(axis=0)
        return float(np.quantile(least[np.isfinite(least)], 0.7))

    tried = np.concatenate(
        [step[height < NEAR_GROUND * length] for step, height in zip(steps, heights, strict=True)]
    )
    best = 0j
    if len(tried) and misfit(0) > STILL * length / 2:
        best = min([0j, *tried[:: len(tried) // MOST_TRIED + 1]], key=misfit)
    holds = np.exp(-((slips(best) / (SLIPS * abs(best) + STILL * length)) ** 2))
    return holds / np.maximum(holds.sum(axis=0), 0.1), np.array([best.real, best.imag])


def _at_frames(between: Floats, loops: bool) -> Floats:
    padded = np.pad(between, ((0, 0), (1, 1)), "wrap" if loops else "edge")
    return (padded[:, 1:] + padded[:, :-1]) / 2


def _smoothed(values: Floats, loops: bool) -> Floats:
    before, after = (values[-2], values[1]) if loops else (values[0], values[-1])
    return np.convolve([before, *values, after], [0.25, 0.5, 0.25], "valid")


def _level_foot(figure: Figure, posed: SkeletonMotion, side: int, floor: Floats, loops: bool) -> None:
    """Turn a foot towards level in the frames where it is lower than `floor` [F], as far as that helps."""
    skeleton = figure.skeleton
    foot = figure.roles[f"foot.{SIDES[side]}"]
    ankle, tilted = posed.heads[:, [foot]], posed.turns[:, foot] @ UP
    sole = _resting_points(figure, posed).soles[side] - ankle
    turns = [shortest_arc(tilted, tilted + share * (UP - tilted)) for share in LEVELLING]
    heights = np.array([(sole @ turn[:, 2, :, None]).min(axis=(1, 2)) for turn in turns]) + ankle[:, 0, 2]
    depths = np.maximum(floor - SINKS * figure.leg_length / 2 - heights, 0)
    costs = depths + 0.1 * CONTACT * figure.leg_length * LEVELLING[:, None]
    shares = LEVELLING[costs.argmin(axis=0)]
    shares = np.maximum(shares, _smoothed(shares, loops))  # it eases in and out
    shares *= np.clip(2 * tilted[:, 2] + 1.8, 0, 1)  # a sole that faces the sky has no nearer way round
    turn = shortest_arc(tilted, tilted + shares[:, None] * (UP - tilted))
    bones = skeleton.below(foot)
    posed.turns[:, bones] = turn[:, None] @ posed.turns[:, bones]
    posed.heads[:, bones] = ankle + (posed.heads[:, bones] - ankle) @ turn.transpose(0, 2, 1)


def _contact_steps(sole: Floats, length: float) -> Floats:
    """The movement [F - 1, 2] from frame to frame of the lowest points, weighted by a softmin of height."""
    heights = np.maximum(sole[1:, :, 2], sole[:-1, :, 2])
    weights = np.exp((heights.min(axis=1, keepdims=True) - heights) / (CONTACT * length))
    return (np.diff(sole[..., :2], axis=0) * weights[..., None]).sum(axis=1) / weights.sum(axis=1)[:, None]


def _slipped(steps: Floats, planted: Floats, loops: bool) -> Floats:
    """Add up the planted feet's steps over the ground [2, F - 1, 2] to how far they have slipped [F, 2]."""
    slips, bearing = (steps * planted[..., None]).sum(axis=0), planted.sum(axis=0)[:, None]
    if loops and bearing.any():  # a cycle has to end where it began, so its stride changes instead
        slips -= bearing * slips.sum(axis=0) / bearing.sum()
    total = np.cumsum(np.vstack([np.zeros(2), slips]), axis=0)
    return total - total.mean(axis=0) if loops else total


def _loops(motion: SkeletonMotion, figure: Figure, length: float) -> bool:
    gaps = (motion.heads[-1] - motion.heads[0])[list(figure.roles.values())]
    return bool(np.linalg.norm(gaps - np.median(gaps, axis=0), axis=1).max() < LOOPS * length)
