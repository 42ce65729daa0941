"""Every kind of order is declared in full, and a declaration that would clash with another is refused."""

from dataclasses import make_dataclass
from typing import Annotated, get_args

import pytest

import rts_addon.core
from rts_addon.core.base.schema import Count, Place, Positive
from rts_addon.core.scenario import orders
from rts_addon.core.scenario.order_kind import (
    FlagField,
    NumberField,
    OrderKind,
    PointField,
    checked_kinds,
)
from rts_addon.core.scenario.orders import ORDER_KINDS, Command, Queueable
from rts_addon.core.scenario.rules.skills import STANCE_DESCRIPTIONS, STANCES

POINT = Annotated[Place, PointField()]


def declare(number=99, **fields):
    members = {"KEY": "dance", "KIND": OrderKind(number, "Dance", "", str)}
    return make_dataclass("Dance", fields.items(), namespace=members, frozen=True)


def test_every_declared_kind_is_in_the_unions_and_in_the_public_api():
    declared = {each for each in vars(orders).values() if isinstance(getattr(each, "KIND", 0), OrderKind)}
    assert declared == set(get_args(Command))
    assert {each for each in declared if "queue" in each.KIND.fields} == set(get_args(Queueable))
    assert {each.__name__ for each in declared} <= set(rts_addon.core.__all__)


def test_kinds_keep_the_numbers_and_property_names_that_files_store():
    stored = {
        (0, "MOVE"): "units point queue speed formation facing width attack",
        (1, "TARGET"): "units target queue",
        (2, "STOP"): "units",
        (3, "PATROL"): "units points queue formation",
        (4, "RESUME"): "units queue",
        (5, "STANCE"): "units subject",
        (6, "ABILITY"): "units subject points target",
        (7, "RESEARCH"): "subject team cancel",
    }
    kinds = {(kind.number, kind.identifier): kind for kind in ORDER_KINDS}
    for key, names in stored.items():
        assert set(names.split()) <= {field.stored for field in kinds[key].fields.values()}
    assert tuple(name for name, _ in STANCE_DESCRIPTIONS) == STANCES


def test_a_number_takes_its_type_and_limits_from_its_annotation():
    number = NumberField("Some", "")
    dance = declare(
        dance=Annotated[Count, number],
        tempo=Annotated[Positive | None, number],
        lean=Annotated[float | None, number],
    )
    assert [(field.whole, field.limits.low, field.checkbox) for field in dance.KIND.fields.values()] == [
        (True, 0, None),
        (False, 1e-4, None),
        (False, -1e7, "use_lean"),
    ]


@pytest.mark.parametrize(
    ("dance", "fault"),
    [
        (declare(3, dance=POINT), "number 3 is taken"),
        (declare(9, dance=POINT), "number 9 is taken"),
        (declare(dance=POINT, tempo=float), "Dance.tempo: annotate it"),
        (declare(step=POINT), "named as its KEY"),
        (declare(dance=POINT, stop=Annotated[bool, FlagField("Stop", "")]), "another kind's"),
        (declare(dance=POINT, partner=POINT), "one property"),
        (declare(dance=POINT, speed=Annotated[bool, FlagField("Fast", "")]), "differently"),
    ],
)
def test_a_faulty_declaration_is_refused(dance, fault):
    with pytest.raises(TypeError, match=fault):
        checked_kinds([*get_args(Command), dance])
