"""Makes a playable clip of raw motion capture, which has a calibration pose and many steps in a row."""

import numpy as np

from .skeleton import SkeletonMotion

SHORTEST_CYCLE, LONGEST_CYCLE = 0.45, 1.7  # seconds
LONG_TAKE = 6  # seconds: a longer clip is taken for a capture, whatever its format
WALKS_AWAY = 1.5  # sizes of the skeleton


def is_a_long_take(motion: SkeletonMotion, size: float, seconds: float) -> bool:
    """Whether a gait is several steps that do not loop. Unity's files leave the cutting to its importer."""
    gaps = motion.heads[-1] - motion.heads[0]
    gaps = np.linalg.norm(gaps - np.median(gaps, axis=0), axis=1)
    return bool(seconds > LONGEST_CYCLE and gaps.max() > 0.1 * size)


def trimmed(motion: SkeletonMotion, size: float, fps: float, may_be_a_gait: bool) -> SkeletonMotion:
    """Drop a T-pose in the first frame. Of a long walk or run, keep the one cycle that loops best."""
    jumps = np.linalg.norm(np.diff(motion.heads, axis=0), axis=2).max(axis=1)
    if len(jumps) > 3 and jumps[0] > max(0.2 * size, 4 * jumps[1:4].max()):
        motion = SkeletonMotion(motion.turns[1:], motion.heads[1:])
    if not may_be_a_gait:
        return motion
    centres = motion.heads.mean(axis=1) * (1, 1, 0)
    poses = (motion.heads - centres[:, None]).reshape(len(centres), -1)
    if len(poses) < 1.1 * LONGEST_CYCLE * fps or np.ptp(centres, axis=0).max() < WALKS_AWAY * size:
        return motion
    states = np.hstack([poses, np.gradient(poses, axis=0) * 0.1 * fps])  # a leg passes each pose both ways
    choices = []
    for frames in range(max(2, round(SHORTEST_CYCLE * fps)), round(LONGEST_CYCLE * fps)):
        speeds = np.linalg.norm(centres[frames:] - centres[:-frames], axis=1)
        gaps = np.linalg.norm(states[frames:] - states[:-frames], axis=1)
        gaps[speeds < 0.75 * speeds.max()] = np.inf
        choices.append((gaps.min() * frames**0.5, int(gaps.argmin()), frames))  # one cycle rather than two
    _, start, frames = min(choices)
    cycle = slice(start, start + frames + 1)
    return _closed(SkeletonMotion(motion.turns[cycle], motion.heads[cycle]))


def _closed(motion: SkeletonMotion) -> SkeletonMotion:
    """Spread the difference between the last pose and the first over the cycle. Its travel stays."""
    shares = np.linspace(0, 1, len(motion.heads))[:, None, None]
    gaps = motion.heads[-1] - motion.heads[0]
    heads = motion.heads - shares * (gaps - gaps.mean(axis=0) * (1, 1, 0))
    left, _, right = np.linalg.svd(motion.turns - shares[..., None] * (motion.turns[-1] - motion.turns[0]))
    return SkeletonMotion(left @ right, heads)
