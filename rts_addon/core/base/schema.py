"""Converts frozen dataclasses to and from JSON values, and validates them on the way in.

A dataclass is its own schema: annotations give the types and ranges, defaults say what is optional, and
`__post_init__` holds the rules that span fields. Every refusal names the key, as in `units[3].radius`.
"""

import base64
import dataclasses
import functools
import math
import re
import types
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from .known_names import quoted, suggest
from .open_choices import OpenChoice, further_in
from .problem import Problem
from .spelling import NameIndex

LARGEST = 1e7  # no number in a scenario is further from zero

LONGEST_LISTED = 3000  # numbers; a larger `Packed` array is written as text

_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAIN = frozenset({str, int, float, bool})

T = TypeVar("T")
NOT_IN_JSON = {"json": False}  # the metadata of a field that is neither read nor written

Reader = Callable[[Any, str], Any]


@dataclasses.dataclass(frozen=True)
class Range:
    """The inclusive limits of a number, for use in an `Annotated` type."""

    low: float = -LARGEST
    high: float = LARGEST


@dataclasses.dataclass(frozen=True)
class Length:
    """The least and the greatest length of a list, for use in an `Annotated` type."""

    least: int
    most: int


@dataclasses.dataclass(frozen=True)
class Packed:
    """The form of a large array, for use in an `Annotated` type.

    In JSON it is a list of rows, or else text: its bytes, row by row, compressed by zlib, in Base64.
    """

    dtype: str
    columns: int  # with 1, a row is a plain number
    most_rows: int


@dataclasses.dataclass(frozen=True)
class Implied:
    """The lists that the records of a union may leave out, for use in an `Annotated` type. They are empty."""

    names: tuple[str, ...]


Positive = Annotated[float, Range(1e-4)]
NotNegative = Annotated[float, Range(0)]
Count = Annotated[int, Range(0)]
Point = tuple[float, float]
Place = Annotated[tuple[float, ...], Length(2, 3)]  # x, y, and perhaps a z that means the nearest floor


def decode(kind: type[T], value: Any, key: str = "") -> T:
    """Build a value of this type from JSON. `key` is the prefix of the key that a Problem names."""
    return _reader(kind)(value, key)  # type: ignore[arg-type]


def encode(value: Any) -> Any:
    """Return the JSON form. Only `None` is left out, so a file keeps its meaning if a default changes."""
    kind: Any = type(value)
    if kind in _PLAIN:
        return value
    if dataclasses.is_dataclass(value):
        items = ((name, getattr(value, name)) for name in _field_names(kind))
        return {name: encode(item) for name, item in items if item is not None}
    if isinstance(value, dict):
        return {name: encode(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return list(value if _PLAIN.issuperset(map(type, value)) else map(encode, value))
    if isinstance(value, np.ndarray) and value.itemsize == 4:
        is_short = value.size <= LONGEST_LISTED
        return value.tolist() if is_short else base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
    if isinstance(value, np.ndarray):
        return np.where(np.isnan(value), None, value).tolist() if value.ndim == 2 else value.tolist()  # type: ignore[call-overload]
    return value.item() if isinstance(value, np.generic) else value


def json_fields(kind: Any) -> list[dataclasses.Field[Any]]:
    return [field for field in dataclasses.fields(kind) if field.metadata.get("json", True)]


def split_annotation(hint: Any) -> tuple[Any, Range]:
    """Return the type inside an `Annotated`, and its `Range`. Other metadata is not the schema's concern."""
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    return kind, next((note for note in notes if isinstance(note, Range)), Range())


def note_of(hint: Any, kind: type[T]) -> T | None:
    """Return the metadata of this class that an `Annotated` type carries, if any."""
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return next((note for note in notes if isinstance(note, kind)), None)


def z_of(place: Sequence[float]) -> float:
    """Return a `Place`'s z, or NaN if it names no floor."""
    return place[2] if len(place) > 2 else math.nan


@functools.cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in json_fields(kind))


def _wrong(key: str, value: Any, wanted: str) -> Problem:
    return Problem(key, f"expected {wanted}, found {quoted(value)}")


def _within(key: str, name: str) -> str:
    return f"{key}.{name}" if key and name else key or name


@functools.cache
def _reader(kind: Any) -> Reader:
    """Return the function that validates and converts a JSON value of this type."""
    if packed := note_of(kind, Packed):
        return functools.partial(_read_packed, packed)
    if choice := note_of(kind, OpenChoice):
        return _open_choice_reader(get_args(split_annotation(kind)[0]), choice.table)
    length, implied = note_of(kind, Length), note_of(kind, Implied)
    kind, allowed = split_annotation(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (int, float):
        return _number_reader(kind, allowed)
    if kind in (str, bool):
        return _plain_reader(kind, "text" if kind is str else "true or false")
    if origin is Literal:
        return _choice_reader(arguments)
    if origin in (Union, types.UnionType):
        return _union_reader(arguments, implied.names if implied else ())
    if origin is tuple:
        return _list_reader(arguments, length)
    if origin is dict:
        return _table_reader(arguments[1])
    if kind is np.ndarray:
        return _read_matrix
    return _record_reader(kind)


def _number_reader(kind: type, allowed: Range) -> Reader:
    def read(value: Any, key: str) -> Any:
        if isinstance(value, np.number):
            value = value.item()
        if type(value) not in (int, float) or (type(value) is float and not math.isfinite(value)):
            raise _wrong(key, value, "a number")
        if not allowed.low <= value <= allowed.high:
            raise _wrong(key, value, f"a number from {allowed.low:.10g} to {allowed.high:.10g}")
        if kind is int and value != int(value):
            raise _wrong(key, value, "a whole number")
        return kind(value)

    return read


def _plain_reader(kind: type, wanted: str) -> Reader:
    def read(value: Any, key: str) -> Any:
        if not isinstance(value, kind):
            raise _wrong(key, value, wanted)
        if isinstance(value, str):
            _require_text(value, key)
        return value

    return read


def _require_text(text: Any, key: str) -> None:
    """Refuse half of a surrogate pair, which JSON can spell but no file or terminal can hold."""
    if not isinstance(text, str) or (not text.isascii() and _SURROGATE.search(text)):
        raise Problem(key, f"{text!a} is not Unicode text")


def _choice_reader(choices: tuple[Any, ...]) -> Reader:
    words = NameIndex([choice for choice in choices if isinstance(choice, str)])

    def read(value: Any, key: str) -> Any:
        value = words.resolve(value) if isinstance(value, str) else value
        if value not in choices:
            raise Problem(key, f"{quoted(value)} is not known", suggest(str(value), map(str, choices)))
        return value

    return read


def _open_choice_reader(built_in: tuple[str, ...], table: str) -> Reader:
    def read(value: Any, key: str) -> Any:
        try:
            return _choice_reader((*built_in, *further_in(table)))(value, key)
        except Problem as problem:
            remedy = f"{problem.remedy}. One of your own is passed in from Python, as {table}="
            raise Problem(key, problem.fault, remedy) from None

    return read


def _union_reader(kinds: tuple[Any, ...], implied: tuple[str, ...]) -> Reader:
    if type(None) in kinds:
        given = tuple(kind for kind in kinds if kind is not type(None))
        inner = _reader(given[0]) if len(given) == 1 else _union_reader(given, implied)
        return lambda value, key: None if value is None else inner(value, key)
    if str in kinds:  # a name, or one other kind of value
        text, other = _reader(str), _reader(next(kind for kind in kinds if kind is not str))
        return lambda value, key: (text if isinstance(value, str) else other)(value, key)
    by_key = {kind.KEY: _reader(kind) for kind in kinds}  # a tagged union: each has a key of its own
    empty = {kind.KEY: {name: () for name in implied if name in _field_names(kind)} for kind in kinds}
    fields = {field.name for kind in kinds for field in dataclasses.fields(kind)}

    def read(value: Any, key: str) -> Any:
        if not isinstance(value, dict):
            raise _wrong(key, value, "an object")
        refuse_unknown(value, fields, key)
        present = [name for name in by_key if name in value]
        if len(present) != 1:
            raise Problem(key, "needs exactly one of the keys " + ", ".join(by_key))
        return by_key[present[0]](empty[present[0]] | value, key)

    return read


def _list_reader(kinds: tuple[Any, ...], length: Length | None) -> Reader:
    item = _reader(kinds[0])
    length = length if kinds[-1] is Ellipsis else Length(len(kinds), len(kinds))

    def read(value: Any, key: str) -> Any:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if not isinstance(value, list | tuple):
            raise _wrong(key, value, "a list")
        if length and not length.least <= len(value) <= length.most:
            expected = " or ".join(map(str, range(length.least, length.most + 1)))
            raise Problem(key, f"expected {expected} items, found {len(value)}")
        if kinds[0] is str and set(map(type, value)) == {str} and "".join(value).isascii():
            return tuple(value)  # a fast path for the ids of an army
        return tuple(item(entry, f"{key}[{index}]") for index, entry in enumerate(value))

    return read


def _table_reader(kind: Any) -> Reader:
    item = _reader(kind)

    def read(value: Any, key: str) -> Any:
        if not isinstance(value, dict):
            raise _wrong(key, value, "an object")
        for name in value:
            _require_text(name, key)
        return {name: item(entry, _within(key, name)) for name, entry in value.items()}

    return read


def _read_matrix(value: Any, key: str) -> np.ndarray:
    """Read rows of numbers into an array, in which null becomes NaN."""
    fault = Problem(key, "expected rows of equal length that hold numbers or null")
    if not isinstance(value, list) or not all(isinstance(row, list) for row in value):
        raise fault
    if len({len(row) for row in value}) != 1:
        raise fault
    if not {type(entry) for row in value for entry in row} <= {int, float, type(None)}:
        raise fault
    if not all(entry is None or abs(entry) <= LARGEST for row in value for entry in row):
        raise Problem(key, f"holds NaN or a number beyond {LARGEST:.10g}")
    return np.array(value, float)


def _read_packed(form: Packed, value: Any, key: str) -> np.ndarray:
    shape, size = (
        (-1,) if form.columns == 1 else (-1, form.columns),
        form.columns * np.dtype(form.dtype).itemsize,
    )
    if isinstance(value, str):
        try:
            unpacker = zlib.decompressobj()
            data = unpacker.decompress(base64.b64decode(value, validate=True), size * form.most_rows + 1)
        except (ValueError, zlib.error):
            raise Problem(key, "is text, but not Base64 of data that zlib has compressed") from None
        if not unpacker.eof or len(data) % size:
            raise Problem(key, f"is cut short, or has more than {form.most_rows:,} rows")
        return np.frombuffer(data, form.dtype).reshape(shape)
    rows = [[entry] for entry in value] if form.columns == 1 and isinstance(value, list) else value
    array = _read_matrix(rows, key)
    is_whole = np.dtype(form.dtype).kind == "i"
    if array.shape[1] != form.columns or np.isnan(array).any() or (is_whole and (array % 1).any()):
        raise Problem(key, f"expected {form.columns} {'whole ' if is_whole else ''}numbers in each row")
    return array.astype(form.dtype).reshape(shape)


def refuse_unknown(value: dict[str, Any], known: Iterable[str], key: str) -> None:
    """Raise a Problem for the first key of a JSON object that is not among the known ones."""
    for name in value:
        if name not in known:
            raise Problem(_within(key, name), "unknown key", suggest(name, sorted(known)))


def _record_reader(kind: Any) -> Reader:
    hints = get_type_hints(kind, include_extras=True)
    fields = json_fields(kind)
    readers = {field.name: _reader(hints[field.name]) for field in fields}
    absent = dataclasses.MISSING
    required = [field.name for field in fields if field.default is absent and field.default_factory is absent]

    def read(value: Any, key: str) -> Any:
        if not isinstance(value, dict):
            raise _wrong(key, value, "an object")
        refuse_unknown(value, readers, key)
        for name in required:
            if name not in value:
                raise Problem(_within(key, name), "this key is missing")
        values = {name: readers[name](entry, _within(key, name)) for name, entry in value.items()}
        try:
            return kind(**values)
        except Problem as problem:
            raise Problem(_within(key, problem.subject), problem.fault, problem.remedy) from None

    return read
