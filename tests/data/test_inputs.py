"""Small files as users bring them, against the values in `inputs/expected.json`."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import mlplug
from loaded import assert_same, matrix
from mlplug.data.saving import save

INPUTS = Path(__file__).parent / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
GOOD = [name for name, case in CASES.items() if "error" not in case]


def load(name):
    return mlplug.load(INPUTS / name, **CASES[name]["args"])


@pytest.mark.parametrize("name", GOOD)
def test_values(name):
    data, case = load(name), CASES[name]
    assert data.X.shape == (case["n_rows"], case["n_features"])
    assert data.label_names == case["label_names"]
    assert data.feature_names == case.get("feature_names", data.feature_names)
    assert data.Y.tolist() == case["Y"]
    if "X" in case:
        np.testing.assert_array_equal(matrix(data), np.array(case["X"], dtype=float))


@pytest.mark.parametrize("name", sorted(CASES.keys() - GOOD))
def test_broken_file_is_named_with_line_and_cause(name):
    with pytest.raises(mlplug.DataError) as caught:
        load(name)
    error = CASES[name]["error"]
    assert str(caught.value).startswith(f"{INPUTS / name}, line {error['line']}: {error['cause']}")


@pytest.mark.parametrize("name", [name for name in GOOD if "crlf" not in name])
def test_gzipped_with_byte_order_mark_and_crlf(name, tmp_path):
    text = (INPUTS / name).read_text(encoding="utf-8-sig").replace("\n", "\r\n")
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    if (xml := (INPUTS / name).with_suffix(".xml")).exists():
        (tmp_path / xml.name).write_bytes(xml.read_bytes())
    assert_same(mlplug.load(tmp_path / f"{name}.gz", **CASES[name]["args"]), load(name))


@pytest.mark.parametrize("name", GOOD)
@pytest.mark.parametrize("target", ["out.arff", "out.arff.gz"])
def test_arff_round_trip(name, target, tmp_path):
    save(load(name), tmp_path / target)
    assert_same(mlplug.load(tmp_path / target), load(name))


@pytest.mark.parametrize("name", GOOD)
def test_csv_round_trip(name, tmp_path):
    data = load(name)
    save(data, tmp_path / "out.csv")
    again = mlplug.load(tmp_path / "out.csv", labels=data.label_names, like=data.columns)
    if name == "string_date.arff":  # CSV cannot tell empty text from missing text.
        data.X.loc[2, "note"] = None
    assert_same(again, data)
