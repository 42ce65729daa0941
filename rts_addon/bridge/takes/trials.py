"""Trials: the takes that plays leave, until the user names, pins or bakes them. The list folds old ones."""

from bpy.types import Scene

from ..protocols import TakeProperties

LISTED = 3  # the latest trials, which always show


def is_trial(take: TakeProperties) -> bool:
    return bool(take.trial_name) and take.trial_name == take.name and not take.bake


def earlier_trials(scene: Scene) -> list[int]:
    """Return the indices of the trials before the latest few, but for the current take."""
    trials = [index for index, take in enumerate(scene.rts.takes) if is_trial(take)]
    return [index for index in trials[:-LISTED] if index != scene.rts.take_index]


def remove_earlier_trials(scene: Scene) -> None:
    settings, indices = scene.rts, earlier_trials(scene)
    current = settings.take_index - sum(index < settings.take_index for index in indices)
    for index in reversed(indices):
        settings.takes.remove(index)
    settings.take_index = current
