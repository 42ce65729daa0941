"""Notices what the user edits in the scene during a preview, and reads it as an edit of the level."""

from collections.abc import Callable

from bpy.types import ViewLayer

from ...core.editing.level_history import EditStep
from ..blender.change_tracker import changes
from ..blender.hierarchy import is_model
from ..keyed.start import at_start
from ..props.moved_scenery import keep_if_deleted
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from .proxy_signature import ProxySignature
from .staged_scene import StagedScene

KEYED_WAITS = "Keyed scenery has changed. The next Play or seek takes that in"
UNIT_WAITS = "has changed. The next Play takes that in"


class EditWatcher:
    """Polls the change tracker, and tells the user of the edits that a running world cannot follow."""

    def __init__(self, scan: SceneScan, notify: Callable[..., None]) -> None:
        """`notify` takes the arguments of `GamePreview.notify`."""
        self._scene, self._notify = scan.scene, notify
        self._auditioned = {each.obj.session_uid for each in scan.scene_units if is_model(each.obj)}
        self._landscape, self._seed = scan.landscape.stamp, scan.scene.rts.seed
        self._seen = changes.revision
        self._has_held_back = False  # a new unit waits to be let in

    def catch_up(self) -> None:
        """Count every change so far as read."""
        self._seen = changes.revision

    def poll(
        self,
        builder: ScenarioBuilder,
        staged: StagedScene,
        view_layer: ViewLayer,
        tick: int,
        apply: Callable[[EditStep], None],
        hold_new: bool,
    ) -> bool:
        """Pass what has changed to `apply`, and update the stage. Returns False if nothing has changed.

        With `hold_new`, a new unit waits for a later poll, so that the user can still move it into place.
        """
        view_layer.update()
        lets_in = self._has_held_back and not hold_new
        if self._seen == changes.revision and not lets_in:
            return False
        if changes.only_tuned_since(self._seen) and not lets_in:
            _deliver(builder.read_tuning(self._scene, tick), apply)
        else:
            with at_start(self._scene, view_layer):
                scan = staged.props.scan_again(view_layer)
                scan.bring_into_play(self._auditioned)
                left_out = self._leave_out_changed_units(scan, builder, staged.signature, hold_new)
                _deliver(builder.read_edit(scan, left_out, tick), apply)
                staged.update(scan, builder, view_layer)
                keep_if_deleted(scan, view_layer)
                self._report_deferred(scan)
            if builder.keyed.is_outdated:
                self._notify(KEYED_WAITS, like=KEYED_WAITS)
        self.catch_up()
        return True

    def _leave_out_changed_units(
        self, scan: SceneScan, builder: ScenarioBuilder, signature: ProxySignature, hold_new: bool
    ) -> set[str]:
        """Take the units that are held or no longer match their proxies out of the scan.

        Returns the ids of the latter.
        """
        changed = list(filter(signature.has_other_parts, scan.scene_units))
        held = list(filter(signature.is_new, scan.scene_units)) if hold_new else []
        self._has_held_back = bool(held)
        for unit in (*changed, *filter(signature.has_other_army, scan.scene_units)):
            self._notify(f"{unit.obj.name} {UNIT_WAITS}", like=UNIT_WAITS)
        left_out = {unit.obj for unit in (*changed, *held)}
        scan.scene_units = [unit for unit in scan.scene_units if unit.obj not in left_out]
        return {builder.id_of(unit.obj) for unit in changed}

    def _report_deferred(self, scan: SceneScan) -> None:
        if self._landscape != (landscape := scan.landscape.stamp):
            self._landscape = landscape
            self._notify("The landscape has changed. The next Play takes that in")
        if self._seed != self._scene.rts.seed:
            self._seed = self._scene.rts.seed
            self._notify("The seed has changed. The next Play takes that in")


def _deliver(step: EditStep | None, apply: Callable[[EditStep], None]) -> None:
    if not step:
        return
    if step.problem:
        raise step.problem
    apply(step)
