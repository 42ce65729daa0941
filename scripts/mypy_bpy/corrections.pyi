# Members that plugin.py puts into the classes of the same name in the `bpy.types` and `mathutils` stubs.
# The annotations are resolved there, so they can name only `typing` and the classes of that module.
# mypy: ignore-errors
# ruff: noqa: F821

import typing

class bpy_struct:
    bl_rna: typing.ClassVar[typing.Any]  # a Struct, whose properties each have a class of their own
    @property
    def id_data(self) -> ID: ...
    def __contains__(self, key: str) -> bool: ...
    def path_resolve(self, path: str, coerce: bool = True, /) -> typing.Any: ...

class bpy_prop_collection:
    def get(self, key: str | tuple[str, str | None]) -> _GenericType1 | None: ...
    def values(self) -> list[_GenericType1]: ...

class ID:
    @property
    def animation_data(self) -> AnimData | None: ...  # of every kind that the add-on animates
    @property
    def original(self) -> typing.Self: ...

# Registered by the add-on. `REGISTERED` in plugin.py gives the types.

class Collection:
    rts: typing.Any

class Material:
    rts: typing.Any

class Scene:
    rts: typing.Any
    collection: Collection
    display: SceneDisplay
    view_settings: ColorManagedViewSettings

class WindowManager:
    rts: typing.Any
    rts_animation: typing.Any

class Object:
    rts: typing.Any
    data: typing.Any  # its class follows from `type`, by which mypy cannot narrow

# Never None where the add-on runs. Its panels and operators are in the 3D viewport.

class Context:
    scene: Scene
    view_layer: ViewLayer
    window_manager: WindowManager
    preferences: Preferences
    window: Window
    screen: Screen
    workspace: WorkSpace
    area: Area
    region: Region
    space_data: SpaceView3D

class Window:
    scene: Scene
    screen: Screen
    view_layer: ViewLayer

class ViewLayer:
    depsgraph: Depsgraph

class Depsgraph:
    scene: Scene
    view_layer: ViewLayer

class DepsgraphUpdate:
    id: ID

class DepsgraphObjectInstance:
    object: Object

class FCurve:
    driver: Driver  # of the curves in `AnimData.drivers`, where alone it is read

class Camera:
    dof: CameraDOFSettings

class NodeLink:
    from_node: Node
    from_socket: NodeSocket
    to_node: Node
    to_socket: NodeSocket

class Region:
    data: RegionView3D

class AreaSpaces:
    active: SpaceView3D

class SpaceView3D:
    region_3d: RegionView3D

class Panel:
    bl_options: set[str]
    layout: UILayout

class Menu:
    layout: UILayout
    def draw(self, context: Context) -> None: ...

class Operator:
    bl_options: set[str]
    layout: UILayout
    @classmethod
    def description(cls, context: Context, properties: typing.Any, /) -> str: ...

class UIList:
    def draw_filter(self, context: Context, layout: UILayout) -> None: ...
    # Blender passes only as many arguments as an override takes.
    def draw_item(self, *arguments: typing.Any, **keywords: typing.Any) -> None: ...
    def filter_items(
        self, context: Context, data: typing.Any, name: str, /
    ) -> tuple[list[int], list[int]]: ...

class UILayout:
    # The result has the properties of the operator that is named.
    def operator(self, operator: str, **keywords: object) -> typing.Any: ...

# Of the older Blender versions that the add-on supports.

class Action:
    fcurves: typing.Any

class SequenceEditor:
    sequences: bpy_prop_collection[Strip]

# The class of these values follows from a type name that is given at run time.

class Nodes:
    def new(self, type: str) -> typing.Any: ...

class ObjectModifiers:
    def new(self, name: str, type: str) -> typing.Any: ...

class ObjectConstraints:
    def new(self, type: str) -> typing.Any: ...

class ActionStrip:
    channelbags: ActionChannelbags

class NodeSocket:
    node: Node
    default_value: typing.Any

class Attribute:
    data: bpy_prop_collection[typing.Any]

# These are sequences, which Python can unpack and numpy can read.

class Vector:
    def __iter__(self) -> typing.Iterator[float]: ...
    def __array__(self) -> typing.Any: ...

class Euler:
    def __iter__(self) -> typing.Iterator[float]: ...
    def __array__(self) -> typing.Any: ...

class Quaternion:
    def __iter__(self) -> typing.Iterator[float]: ...
    def __array__(self) -> typing.Any: ...

class Color:
    def __iter__(self) -> typing.Iterator[float]: ...
    def __array__(self) -> typing.Any: ...

class Matrix:
    def __iter__(self) -> typing.Iterator[Vector]: ...
    def __array__(self) -> typing.Any: ...
    def __getitem__(self, row: int) -> Vector: ...
