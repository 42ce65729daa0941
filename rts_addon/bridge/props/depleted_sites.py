"""Hides emptied and unbuilt Job Factories during play, and restores them afterwards."""

from bpy.types import Collection, Object, ViewLayer

from ..scatter.entities import ScatteredEntity
from ..scatter.stand_in import ALWAYS, StandIn
from ..scene.scene_scan import SceneScan
from ..stage import stage


class DepletedSites:
    """Tracks the Job Factories that a preview has hidden.

    An instance cannot be hidden alone, so its scatterer is, and a stand-in shows the other instances.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._hidden: set[int] = set()  # session_uids
        self._stand_ins: dict[int, StandIn] = {}  # by the scatterer's

    def stands_in_for(self, obj: Object) -> bool:
        return obj.session_uid in self._stand_ins

    def hide_only(
        self, entities: list[Object | ScatteredEntity], scan: SceneScan, view_layer: ViewLayer
    ) -> None:
        """Hide these objects and scattered entities, and show all others again."""
        # A stand-in stays when a seek brings its entities back, since it is slow to make.
        stands = {stand.scatterer.session_uid: stand for stand in scan.scatter.by_scatterer.values()}
        for uid, stand_in in list(self._stand_ins.items()):
            if uid not in stands or stands[uid].grouping is not stand_in.grouping:
                stage.remove(set(self._stand_ins.pop(uid).objects))
        gone: dict[int, dict[ScatteredEntity, float]] = {uid: {} for uid in self._stand_ins}
        hidden: dict[int, Object] = {}
        for entity in entities:
            if isinstance(entity, ScatteredEntity):
                gone.setdefault(entity.owner.scatterer.session_uid, {})[entity] = ALWAYS
            else:
                hidden |= {member.session_uid: member for member in scan.hierarchy.members(entity)}
        for uid, its_own in gone.items():
            hidden[uid] = scatterer = stands[uid].scatterer
            if uid not in self._stand_ins:
                self._stand_ins[uid] = StandIn(
                    scan.scatter, scatterer, self._collection, stage.mark_throwaway
                )
            self._stand_ins[uid].hide_entities(its_own)
        if back := self._hidden - hidden.keys():
            stage.unhide(view_layer, (obj for obj in scan.hierarchy.objects if obj.session_uid in back))
        stage.hide(view_layer, (obj for uid, obj in hidden.items() if uid not in self._hidden))
        self._hidden = set(hidden)
        scan.visibility.catch_up()

    def restore(self, scan: SceneScan, view_layer: ViewLayer) -> None:
        stage.remove({obj for stand_in in self._stand_ins.values() for obj in stand_in.objects})
        self._stand_ins = {}
        self.hide_only([], scan, view_layer)
