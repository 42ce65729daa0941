"""The interface: property groups, operators, panels and overlays. This module registers them."""

from importlib import import_module

from ..bridge.armies import pose_cache
from . import animation, clips, hands_free, node_editor, overlay, properties
from .bake import operators as bake_operators
from .bake import panel as bake_panel
from .common import preferences, preset_menus
from .common.edition import HAS_VOICE
from .common.registration import register_classes, unregister_classes
from .controls import (
    app_handlers,
    autosave,
    click_blocker,
    game_panel,
    inspector_panels,
    modal_operator,
    overlay_panel,
    problems_panel,
    research_operators,
)
from .controls import operators as play_operators
from .controls import panel as play_panel
from .controls import research_panel as team_research_panel
from .demo import hints_overlay
from .demo import operators as demo_operators
from .demo import panel as demo_panel
from .export import operators as export_operators
from .export import panel as export_panel
from .hands_free.settings import GAZE
from .play import camera, key_bindings, session
from .rules import detail_panel, movement_panels, preset_operators, research_panel
from .rules import operators as rule_operators
from .rules import panels as rule_panels
from .tags import (
    army_operators,
    army_panel,
    building_panel,
    collection_tags,
    ground_panel,
    scatter_panel,
    set_up_scene,
    unit_type_panel,
)
from .tags import operators as tag_operators
from .tags import panel as tag_panel
from .takes import operators as take_operators
from .takes import panel as take_panel
from .takes import scenario_operators, trigger_panel

# A panel has to be registered after its parent.
_MODULES = (
    play_operators,
    research_operators,
    take_operators,
    scenario_operators,
    bake_operators,
    key_bindings,
    modal_operator,
    click_blocker,
    play_panel,
    problems_panel,
    game_panel,
    team_research_panel,
    inspector_panels,
    take_panel,
    bake_panel,
    export_operators,
    export_panel,
    overlay_panel,
    hands_free,
    tag_operators,
    set_up_scene,
    rule_operators,
    preset_operators,
    army_operators,
    demo_operators,
    demo_panel,
    preset_menus,
    tag_panel,
    building_panel,
    ground_panel,
    scatter_panel,
    army_panel,
    unit_type_panel,
    rule_panels,
    research_panel,
    trigger_panel,
    movement_panels,
    detail_panel,
)
_OPTIONAL = [import_module(".voice", __name__)] if HAS_VOICE else []
_PREFERENCE_SECTIONS = (camera.SECTION, key_bindings.SECTION, *(part.SECTION for part in _OPTIONAL), GAZE)
_CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)


def register() -> None:
    preferences.register(_PREFERENCE_SECTIONS)
    properties.register()
    register_classes(_CLASSES)
    collection_tags.register()
    clips.register()
    animation.register()
    node_editor.register()
    hands_free.register()
    for part in _OPTIONAL:
        part.register()
    click_blocker.add_keymap()
    scenario_operators.add_to_menus()
    export_operators.add_to_menus()
    app_handlers.register()
    overlay.register()
    hints_overlay.handlers.add()


def unregister() -> None:
    for part in _OPTIONAL:
        part.unregister()
    hands_free.unregister()
    session.stop()
    pose_cache.cache.clear()
    modal_operator.remove_timers()
    autosave.forget()
    click_blocker.remove_keymap()
    hints_overlay.handlers.remove()
    overlay.unregister()
    app_handlers.unregister()
    export_operators.remove_from_menus()
    scenario_operators.remove_from_menus()
    node_editor.unregister()
    animation.unregister()
    clips.unregister()
    collection_tags.unregister()
    unregister_classes(_CLASSES)
    properties.unregister()
    preferences.unregister(_PREFERENCE_SECTIONS)
