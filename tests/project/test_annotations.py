"""How much of the Blender side mypy can check."""

import ast

import pytest

from build import PACKAGE


def _is_untyped(parameter):
    annotation = parameter.annotation
    return annotation is None or any(
        "Any" in (getattr(node, "id", None), getattr(node, "attr", None)) for node in ast.walk(annotation)
    )


def _parameters(path):
    for function in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(function, ast.FunctionDef):
            for node in ast.iter_child_nodes(function.args):
                if isinstance(node, ast.arg) and node.arg not in ("self", "cls"):
                    yield node


@pytest.mark.parametrize("layer", ["bridge", "ui"])
def test_under_15_percent_of_parameters_mention_any(layer):
    parameters = [each for path in (PACKAGE / layer).rglob("*.py") for each in _parameters(path)]
    assert sum(map(_is_untyped, parameters)) / len(parameters) < 0.15
