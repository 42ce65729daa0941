"""The comparison of two plays of a scene: a reference that is held, and the take that is set against it.

Both are worked out from the scene as it was at that moment. They are held until the file is closed.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bpy.types import Scene, ViewLayer

from ..core.view.play_summary import PlaySummary, summarize_play
from .blender.caches import file_cache
from .checks.scene_check import NO_UNITS
from .keyed.start import at_start
from .protocols import TakeProperties
from .scene.scenario_builder import ScenarioBuilder
from .scene.scene_scan import SceneScan


@dataclass(frozen=True, eq=False)
class NamedPlay:
    """The summary of a take, with the take's name."""

    name: str
    summary: PlaySummary


@dataclass(frozen=True, eq=False)
class Comparison:
    """A reference play, and the latest that was compared with it."""

    reference: NamedPlay
    current: NamedPlay | None = None


comparisons: dict[int, Comparison] = file_cache({})  # by the scene's session_uid


def play_through(
    scene: Scene, view_layer: ViewLayer, take: TakeProperties, on_progress: Callable[[float], None]
) -> NamedPlay:
    """Play a take to its end against the scene as it is now, without showing it."""
    with at_start(scene, view_layer):
        scan = SceneScan.now(scene, view_layer)
        if not scan.units_and_models:
            raise NO_UNITS
        scenario = ScenarioBuilder(scan, take).scenario
    return NamedPlay(take.name, summarize_play(scenario, on_progress))
