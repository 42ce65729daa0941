"""The registry of the bar's buttons. They are worked out from the selection whenever they are asked for."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Bools
from ...core.base.known_names import label_of
from ...core.scenario.orders import Resume, Stance, Stop, Use
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.effects import EFFECT_KINDS
from ...core.scenario.rules.skills import STANCES, Effect
from ..common.redraw import redraw_viewports
from . import building_buttons, control_groups, key_bindings, orders
from .button import Button
from .game_session import SELECT, GameSession

ATTACK_MOVE, PATROL = "attack_move", "patrol"
ABILITY = "ability:"  # and its name make a button's identifier
FIXED_ROW = "fixed"  # the section that has the bottom row to itself, and so stays where it is
_STANCE_TIPS = {
    "aggressive": "Attack any enemy in sight, and chase it",
    "defensive": "Fight enemies that come near, and then go back",
    "hold": "Fight only what is in reach, and never move for it",
    "passive": "Fight only when ordered to",
}
_AIMS = {
    "self": "",
    "unit": "a unit",
    "friend": "a friend",
    "enemy": "an enemy",
    "point": "a point",
    "area": "an area",
}


def current(running: GameSession) -> list[Button]:
    """Return the buttons for the present selection."""
    return [button for provider in PROVIDERS for button in provider(running)]


def find(running: GameSession, identifier: str) -> Button | None:
    return next((button for button in current(running) if button.identifier == identifier), None)


def press(running: GameSession, identifier: str) -> bool:
    """Press a button. Returns False if it is not on the bar, or is grey, in which case a notice says why."""
    if not (button := find(running, identifier)):
        return False
    if button.refusal:
        running.preview.notify(button.refusal)
    else:
        if button.disarms:
            running.arm(SELECT)
        button.callback(running, button.data)
    redraw_viewports()
    return not button.refusal


def follow_selection(running: GameSession) -> None:
    """Disarm a button once no selected unit has it."""
    if running.armed != SELECT and not find(running, running.armed):
        running.arm(SELECT)


def _commands(running: GameSession) -> list[Button]:
    """Return the buttons that any selected units have. Working them out takes passes over the selection."""
    if not running.preview.selected.any():
        return []
    stamp = running.armed, len(running.preview.given), bpy.context.window_manager.rts.formation_name
    return running.held("commands", stamp, lambda: [*_orders(running), *_stances(running)])


def _orders(running: GameSession) -> Iterator[Button]:
    units, selected = running.preview.world.units, running.preview.selected
    immobile = "" if (selected & (units.speed > 0)).any() else "None of these units can move"
    for identifier, name, tip, refusal in (
        (SELECT, "Select", "Click or drag to select units. It is current unless another is armed", ""),
        (ATTACK_MOVE, "Attack", "Go to a point, and fight whatever is met on the way", immobile),
        (PATROL, "Patrol", "Go to a point and back, fighting what is met. Shift adds more points", immobile),
    ):
        lit, key = running.armed == identifier, key_bindings.key_of(identifier)
        yield Button(
            name, identifier, GameSession.arm, identifier, "orders", identifier, tip, key, lit, refusal
        )
    yield Button(
        "Halt",
        "halt",
        _give,
        Stop,
        glyph="halt",
        tip="Stop, and drop all orders",
        key=key_bindings.key_of("halt"),
    )
    if any(units.authored[row].route for row in running.selected_per_object):
        tip = "Go back on to the route"
        yield Button(
            "Resume", "resume", _give, Resume, glyph="resume", tip=tip, key=key_bindings.key_of("resume")
        )
    formation = orders.formation()
    yield Button(
        label_of(formation),
        "formation",
        next_formation,
        glyph=running.preview.world.rules.formations[formation].shape,
        tip="The formation of the next move. Press for the next one",
        key=key_bindings.key_of("formation"),
    )


def _stances(running: GameSession) -> Iterator[Button]:
    held = _stances_held(running)
    for name in STANCES if held else ():
        key = (
            key_bindings.key_of("stance")
            if name == STANCES[(STANCES.index(held[0]) + 1) % len(STANCES)]
            else key_bindings.NONE
        )
        tip = _STANCE_TIPS[name]
        yield Button(
            label_of(name), f"stance:{name}", _take_stance, name, "stances", name, tip, key, name in held
        )


def _stances_held(running: GameSession) -> list[Any]:
    """Return the selection's stances, counting an order that a pause has kept from running."""
    preview = running.preview
    units, last = preview.world.units, preview.given[-1] if preview.given else None
    if isinstance(last, Stance) and last.time == preview.world.time and last.units == preview.selected_ids:
        return [last.stance]
    return [STANCES[index] for index in np.flatnonzero(np.bincount(units.stance[preview.selected]))]


def _abilities(running: GameSession) -> Iterator[Button]:
    preview, known = running.preview, running.preview.world.rules.abilities
    reports = preview.world.ability_reports(np.flatnonzero(preview.selected))
    abilities = {report.name: known[report.name] for report in reports}
    if preview.looking_through and not any(map(_only_switches_back, abilities.values())):
        abilities["switch_back"] = Ability(
            "self", (Effect("switch_back"),), hotkey=known["switch_back"].hotkey
        )
    key_of, report_of = key_bindings.ability_keys(abilities), {report.name: report for report in reports}
    for name, ability in abilities.items():
        identifier, effect = ABILITY + name, ability.effects[0].kind
        if _only_switches_back(ability):
            callback, wait = _switch_back, 0.0
            refusal = "" if preview.looking_through else "The view is not switched to a unit"
        else:
            callback, wait, refusal = _use, report_of[name].wait, report_of[name].refusal
        yield Button(
            label_of(name, ability),
            identifier,
            callback,
            name,
            "abilities",
            "heal_area" if (effect, ability.target) == ("heal", "area") else EFFECT_KINDS[effect].icon,
            _describe(ability),
            key_of[name],
            running.armed == identifier,
            refusal[:1].upper() + refusal[1:],
            wait,
            ability.cooldown,
        )


def _type_buttons(running: GameSession) -> list[Button]:
    """Return the buttons that only some unit types have. Cooldowns run, so only their absence is held."""

    def listed() -> list[Button]:
        return [*_abilities(running), *_construction(running)]

    if running.holds_choices and not running.held("types", running.preview.looking_through, listed):
        return []
    return listed()


def _construction(running: GameSession) -> Iterable[Button]:
    return building_buttons.of_workers(running, lambda: {button.key for button in _abilities(running)})


def _groups(running: GameSession) -> Iterator[Button]:
    for action, number in key_bindings.GROUPS.items():
        if number in running.groups and (members := control_groups.members(running, number)).any():
            yield Button(
                f"Group {number}",
                f"group:{number}",
                control_groups.recall,
                number,
                "groups",
                f"x{np.count_nonzero(members)}",
                "Select it. Twice centres the view on it. With its key, Ctrl sets it and Shift adds to it",
                key_bindings.key_of(action),
                _is_selected(running, members),
            )


PROVIDERS: list[Callable[[GameSession], Iterable[Button]]] = [
    _commands,
    _type_buttons,
    building_buttons.of_building,
    _groups,
]


def _is_selected(running: GameSession, members: Bools) -> bool:
    preview = running.preview
    if preview.selected.any():
        return bool((members == preview.selected).all())
    return bool((members == running.living(preview.chosen_ids)).all())


def _give(running: GameSession, kind: type[Stop | Resume]) -> None:
    running.preview.give(kind(running.preview.selected_ids))


def _take_stance(running: GameSession, stance: Any) -> None:
    running.preview.give(Stance(running.preview.selected_ids, stance))


def next_formation(running: GameSession, _data: None = None) -> None:
    names = list(running.preview.world.rules.formations)
    manager = bpy.context.window_manager
    manager.rts.formation = names[(names.index(orders.formation()) + 1) % len(names)]


def _use(running: GameSession, name: str) -> None:
    if running.preview.world.rules.abilities[name].target == "self":
        orders.use(running, name)
    else:
        running.arm(ABILITY + name)


def _switch_back(running: GameSession, name: str) -> None:
    """Give the user's own view back at once, even in a pause."""
    preview, world = running.preview, running.preview.world
    preview.looking_through = None
    if world.camera and _only_switches_back(world.rules.abilities[name]):
        preview.give(Use((world.camera,), name))


def _only_switches_back(ability: Ability) -> bool:
    return ability.target == "self" and all(effect.kind == "switch_back" for effect in ability.effects)


def _describe(ability: Ability) -> str:
    summaries = (EFFECT_KINDS[effect.kind].summary.format(**vars(effect)) for effect in ability.effects)
    sentences = [", ".join(summaries)]
    if aim := _AIMS[ability.target]:
        whom = (
            f", for the {ability.affects} in it"
            if ability.target == "area" and ability.affects != "all"
            else ""
        )
        sentences.append(f"click {aim}{whom}")
    sentences += [f"range {ability.range:g}"] if ability.range else []
    sentences += [f"cooldown {ability.cooldown:g}\N{NO-BREAK SPACE}s"] if ability.cooldown else []
    return ". ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)
