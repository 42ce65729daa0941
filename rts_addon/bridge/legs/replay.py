"""Moves a timeline with the feet in tow, so that a seek ends in the pose that a bake has there."""

from ...core.legs.foot_planter import MEMORY
from ...core.timeline import SPACING, Timeline
from .foot_tracker import FootTracker, TickMotion

_NOTE = "feet"
# Ticks. By the last checkpoint before the goal the feet have settled and are saved, so a step back is quick.
_RUN_UP = MEMORY + SPACING


def step_with_feet(timeline: Timeline, feet: FootTracker, last_tick: int) -> None:
    """Play one tick on the way to the last. The feet leave out what they would have forgotten by then."""
    timeline.step()
    if last_tick - timeline.world.tick <= _RUN_UP:
        feet.queue(TickMotion.of(timeline.world))
        if (notes := timeline.notes) is not None and (saved := feet.save()):
            notes[_NOTE] = saved


def rewind_with_feet(timeline: Timeline, feet: FootTracker, tick: int, is_exact: bool) -> None:
    """Go to the latest moment from which the feet can be played up to a tick.

    Unless it `is_exact`, that is just the last checkpoint, and the feet start afresh there.
    """
    world, was_following = timeline.world, feet.tick == timeline.world.tick
    timeline.seek_checkpoint(tick)
    if timeline.world is world and was_following:
        return
    saved = (timeline.notes or {}).get(_NOTE)
    if saved and feet.restore(saved, TickMotion.of(timeline.world)):
        return
    if is_exact:
        timeline.seek_checkpoint(tick - _RUN_UP)
    feet.forget()
    feet.follow(TickMotion.of(timeline.world))
