"""Patches the classes of the `bpy.types` and `mathutils` stubs while mypy reads them.

The stubs are generated from Blender's documentation. They lack what the add-on registers, and call much
optional that is never None. Without the patches, a typed `Context` or `Object` would need a cast at most
uses. Members are replaced one by one, so a misspelt attribute is still an error.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from mypy import fastparse, nodes, types
from mypy.errors import Errors
from mypy.options import Options
from mypy.plugin import AttributeContext, ClassDefContext, Plugin, ReportConfigContext

STUBS = "bpy.types"
PROTOCOLS = "rts_addon.bridge.protocols"
CORRECTIONS = Path(__file__).with_name("corrections.pyi")
# The stubs cannot import the add-on, so corrections.pyi only declares these, and they get their types here.
REGISTERED = {
    "bpy.types.Object.rts": "tag.TagProperties",
    "bpy.types.Material.rts": "tag.GroundProperties",
    "bpy.types.Collection.rts": "tag.CollectionTagProperties",
    "bpy.types.Scene.rts": "scene.SceneProperties",
    "bpy.types.WindowManager.rts": "window_manager.PlaybackProperties",
    "bpy.types.WindowManager.rts_animation": "window_manager.AnimationViewProperties",
}
_FLOAT_SEQUENCES = {f"mathutils.{name}" for name in ("Color", "Euler", "Quaternion", "Vector")}
_SCALARS = {"bool", "int", "float", "str"}
_LOOKUPS = ("get", "find")  # the methods that return None when they find nothing


class BpyPlugin(Plugin):
    """Applies corrections.pyi and a few general rules to each stub class, before its body is analysed."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._source = CORRECTIONS.read_text("utf-8")
        tree = fastparse.parse(self._source, str(CORRECTIONS), STUBS, Errors(options), options)
        self._corrections = {c.name: c.defs.body for c in tree.defs if isinstance(c, nodes.ClassDef)}
        self._patched: set[str] = set()

    def report_config_data(self, ctx: ReportConfigContext) -> str | None:
        """Makes an edit of the corrections invalidate mypy's cache of the stubs."""
        return self._source if ctx.id in (STUBS, "mathutils") else None

    def get_additional_deps(self, file: nodes.MypyFile) -> list[tuple[int, str, int]]:
        """A module can read `obj.rts` without importing the protocols, so they have to be analysed first."""
        name = file.fullname
        sees_bpy = name.startswith(("rts_addon.bridge.", "rts_addon.ui", "benchmarks.", "scripts.", "tests."))
        return [(10, PROTOCOLS, -1)] if sees_bpy and not name.startswith(PROTOCOLS) else []

    def get_customize_class_mro_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        return self._patch_class if fullname.rpartition(".")[0] in (STUBS, "mathutils") else None

    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], types.Type] | None:
        if fullname in REGISTERED:
            return partial(self._protocol, REGISTERED[fullname])
        return _accept_sequences if fullname.startswith(f"{STUBS}.") else None

    def _protocol(self, name: str, _ctx: AttributeContext) -> types.Type:
        symbol = self.lookup_fully_qualified(f"{PROTOCOLS}.{name}")
        assert symbol and isinstance(symbol.node, nodes.TypeInfo), f"{PROTOCOLS} has no {name}"
        return types.Instance(symbol.node, [])

    def _patch_class(self, ctx: ClassDefContext) -> None:
        if ctx.cls.fullname in self._patched:  # mypy revisits a class that has forward references
            return
        self._patched.add(ctx.cls.fullname)
        corrections = self._corrections.get(ctx.cls.name, [])
        replaced = {_member_name(member) for member in corrections}
        kept = [member for member in ctx.cls.defs.body if _member_name(member) not in replaced]
        for member in kept:
            _patch_member(member)
        ctx.cls.defs.body = kept + corrections
        if ctx.cls.fullname in _FLOAT_SEQUENCES:
            _promote_to_sequence(ctx)


def _member_name(member: nodes.Statement) -> str | None:
    named = member.lvalues[0] if isinstance(member, nodes.AssignmentStmt) else member
    return getattr(named, "name", None)


def _patch_member(member: nodes.Statement) -> None:
    """Number and string properties are never None, nor are the results of methods other than look-ups."""
    if isinstance(member, nodes.AssignmentStmt) and member.type:
        required = _without_none(member.type)
        if isinstance(required, types.UnboundType) and required.name in _SCALARS:
            member.type = member.unanalyzed_type = required
        elif isinstance(required, types.UnboundType) and required.name == "bpy_prop_array":
            member.type = member.unanalyzed_type = types.UnboundType("typing.Any")  # its stub has no items
    elif isinstance(member, nodes.Decorator) and getattr(member.decorators[0], "name", "") == "classmethod":
        _patch_member(member.func)
    elif isinstance(member, nodes.FuncDef) and isinstance(member.type, types.CallableType):
        result = member.type.ret_type
        member.type = member.unanalyzed_type = member.type.copy_modified(
            arg_types=[_enums_as_str(argument) for argument in member.type.arg_types],
            ret_type=_enums_as_str(result if member.name.startswith(_LOOKUPS) else _without_none(result)),
        )


def _without_none(annotation: types.Type) -> types.Type:
    if not isinstance(annotation, types.UnionType):
        return annotation
    items = [_without_none(item) for item in annotation.items]
    items = [item for item in items if getattr(item, "name", "") != "None"]
    return types.UnionType(items) if len(items) > 1 else items[0] if items else types.UnboundType("None")


def _enums_as_str(annotation: types.Type) -> types.Type:
    """The stubs list one Blender version's enum items. Ours come from tables, and span several versions."""
    if isinstance(annotation, types.UnionType):
        return types.UnionType([_enums_as_str(item) for item in annotation.items])
    if not isinstance(annotation, types.UnboundType):
        return annotation
    if annotation.name == "typing.Literal":
        return types.UnboundType("str")
    return annotation.copy_modified(args=[_enums_as_str(item) for item in annotation.args])


def _promote_to_sequence(ctx: ClassDefContext) -> None:
    """Lets a vector pass for a `Sequence[float]`, by the mechanism that lets an int pass for a float."""
    ctx.cls.info._promote = [ctx.api.named_type("typing.Sequence", [ctx.api.named_type("builtins.float")])]


def _accept_sequences(ctx: AttributeContext) -> types.Type:
    """A vector, colour or matrix property reads as a `mathutils` value, but takes any sequence or array."""
    declared = types.get_proper_type(ctx.default_attr_type)
    if ctx.is_lvalue and isinstance(declared, types.Instance) and declared.type.module_name == "mathutils":
        return types.AnyType(types.TypeOfAny.special_form)
    return ctx.default_attr_type


def plugin(_version: str) -> type[Plugin]:
    return BpyPlugin
