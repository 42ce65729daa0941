"""Everything outside the simulation asks `World`, and never the systems inside it."""

import ast

import pytest

from build import PACKAGE

SYSTEMS = {"game", "movement", "navigator", "animator"}


def shortcuts(source):
    """The lines that reach a system through something that is named world."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute)
        and node.attr in SYSTEMS
        and ast.unparse(node.value).endswith("world")
    ]


@pytest.mark.parametrize("folder", ["ui", "bridge", "cli", "core/language", "core/view"])
def test_nothing_reaches_past_the_world(folder):
    found = {path: shortcuts(path.read_text("utf-8")) for path in (PACKAGE / folder).rglob("*.py")}
    assert found
    assert not {path: lines for path, lines in found.items() if lines}


def test_a_shortcut_is_noticed():
    assert shortcuts("world.units\nself._world.game.stock\nscene.rts.movement") == [2]
