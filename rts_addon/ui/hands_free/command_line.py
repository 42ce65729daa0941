"""The line in the viewport on which an order is typed. The game runs on, and the mouse still works."""

import re
from collections import deque

from bpy.types import Context, Event

from ..common.redraw import redraw_viewports
from ..common.viewport import viewport_under
from ..play.game_session import GameSession
from . import sentences
from .state import CommandLine, Reply, state_of

MAX_LENGTH = 300  # letters
_ENTER = ("RET", "NUMPAD_ENTER")
_NOT_KEYS = ("MOUSE", "TRACKPAD", "NDOF", "TIMER", "WINDOW", "PEN", "ERASER")

history: deque[str] = deque(maxlen=50)  # the latest first; it outlasts a preview


def begin(running: GameSession) -> None:
    state_of(running).line = CommandLine()
    redraw_viewports(sidebar=False)


def enter(running: GameSession, text: str) -> Reply:
    """Carry out a typed order, wherever it was typed, and add it to the history."""
    if text in history:
        history.remove(text)
    if text.strip():
        history.appendleft(text)
    return sentences.obey(running, text)


def handle(running: GameSession, context: Context, event: Event) -> bool:
    """Edit the line. While it is open it takes every key, or a G would grab the scenery."""
    state = state_of(running)
    if not (line := state.line) or event.value != "PRESS":
        return False
    if any(word in event.type for word in _NOT_KEYS):
        if event.type == "LEFTMOUSE" and not viewport_under(context, (event.mouse_x, event.mouse_y)):
            state.line = None
            redraw_viewports(sidebar=False)
        return False
    if event.type == "ESC" or (event.type in _ENTER and not event.is_repeat):
        state.line = None
        if event.type != "ESC" and (text := (line.before + line.after).strip()):
            enter(running, text)
    elif event.type in ("UP_ARROW", "DOWN_ARROW"):
        _recall(line, 1 if event.type == "UP_ARROW" else -1)
    else:
        _edit(line, event)
    redraw_viewports(sidebar=False)
    return True


def _recall(line: CommandLine, further: int) -> None:
    if not line.back:
        line.draft = line.before + line.after
    line.back = min(max(line.back + further, 0), len(history))
    line.before, line.after = history[line.back - 1] if line.back else line.draft, ""


def _edit(line: CommandLine, event: Event) -> None:
    text, caret = line.before + line.after, len(line.before)
    left = len(re.sub(r"\S*\s*$", "", line.before, count=1)) if event.ctrl else max(caret - 1, 0)
    right = len(text) - len(re.sub(r"^\s*\S*", "", line.after)) if event.ctrl else caret + 1
    moves = {"LEFT_ARROW": left, "RIGHT_ARROW": right, "HOME": 0, "END": len(text)}
    shortcut = event.oskey or (event.ctrl and not event.alt)  # with both, it is AltGr
    if event.type in moves:
        line.before, line.after = text[: moves[event.type]], text[moves[event.type] :]
    elif event.type == "BACK_SPACE":
        line.before = text[:left]
    elif event.type == "DEL":
        line.after = text[right:]
    elif event.unicode.isprintable() and not shortcut and len(text) < MAX_LENGTH:
        line.before += event.unicode
