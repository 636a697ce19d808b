from collections.abc import Sequence
from typing import Literal

import numpy as np
import pytest

from mlplug import ParameterError
from mlplug.parameters import (
    Count,
    Jobs,
    Positive,
    Seed,
    Share,
    allows,
    check_parameters,
    parameters,
)


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (Count, [1, np.int8(3)], [0, 1.0, True, "1", None]),
        (Positive, [1, 1e-9, np.float32(2)], [0, np.nan, np.inf, True]),
        (Share, [1, 0.5], [0, 1.01]),
        (Seed, [None, 0, np.random.RandomState(0)], [-1, 2**32, 0.5]),
        (Jobs, [None, -1, 2], [0]),
        (bool, [True, np.False_], [0, "true"]),
        (Literal["auto"] | Count, ["auto", 2], ["Auto", 0, np.array([1, 2])]),
        (Literal[1, 2], [1], [1.0, 3]),
        (Sequence[int] | None, [[1], (1,), np.arange(2), None], ["12", 1]),
    ],
)
def test_what_an_annotation_allows(annotation, good, bad):
    assert [value for value in good if not allows(annotation, value)] == []
    assert [value for value in bad if allows(annotation, value)] == []


def test_the_constructor_only_stores_and_the_check_explains():
    @parameters
    class Method:
        share: Literal["auto"] | Share = "auto"

    check_parameters(Method())
    wrong = Method(share=2)
    message = "Method: share must be 'auto' or a number > 0 and ≤ 1, not 2"
    with pytest.raises(ParameterError, match=message):
        check_parameters(wrong)
