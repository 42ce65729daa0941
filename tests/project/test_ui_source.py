"""Mistakes in the interface's source that only another Python or another language would show."""

import ast

from build import PACKAGE


def sources(folder):
    return {path: ast.parse(path.read_text("utf-8")) for path in sorted(folder.rglob("*.py"))}


def shadowed_names(tree):
    """Names in class-level annotations that the class body binds too.

    Python 3.14 evaluates annotations late and in the class's scope, and so finds the member. Earlier ones
    find the module's name.
    """
    for cls in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        bound = {}
        for line in cls.body:
            if isinstance(line, ast.FunctionDef | ast.ClassDef):
                bound[line.name] = line.lineno
            elif isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                stored = (n for n in ast.walk(line) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
                bound |= {name.id: line.lineno for name in stored}
        for line in (line for line in cls.body if isinstance(line, ast.AnnAssign)):
            for name in (node.id for node in ast.walk(line.annotation) if isinstance(node, ast.Name)):
                if bound.get(name, 0) > line.lineno:
                    yield f"{cls.name}.{name}"


def bare_layouts(tree):
    """The lines at which a layout comes from Blender and does not go through `own_layout`."""
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    wrapped = [call.args[0] for call in calls if getattr(call.func, "id", "") == "own_layout"]
    for node in ast.walk(tree):
        is_bare = isinstance(node, ast.Attribute) and node.attr == "layout" and node not in wrapped
        is_list = isinstance(node, ast.FunctionDef) and node.name == "draw_item"
        if is_bare or (is_list and "layout = own_layout(layout)" not in ast.unparse(node)):
            yield node.lineno


def test_no_annotation_uses_a_name_that_its_class_shadows():
    assert list(shadowed_names(ast.parse("class A:\n  time: _time()\n  def _time(self): ..."))) == ["A._time"]
    assert not [(path, name) for path, tree in sources(PACKAGE).items() for name in shadowed_names(tree)]


def test_all_text_is_drawn_in_our_translation_context():
    assert list(bare_layouts(ast.parse("own_layout(a.layout).label()\nb.layout.label()"))) == [2]
    assert not [(path, line) for path, tree in sources(PACKAGE / "ui").items() for line in bare_layouts(tree)]
