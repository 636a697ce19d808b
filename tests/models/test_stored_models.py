"""Files of the first format must open for ever. If one fails, migrate it: do not rewrite it."""

import json
import zipfile

import numpy as np
import pytest

import mlplug
from mlplug.registry import installed
from model_cases import STORED, cases, dataset, need_all, table
from support import run_python

EXPECTED = json.loads((STORED / "predictions.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_gives_its_predictions(name):
    need_all(EXPECTED[name]["spec"])
    model = mlplug.load_model(STORED / f"{name}.mlplug")
    labels, scores = model.predict_with_scores(STORED / "rows.csv")
    assert labels.tolist() == EXPECTED[name]["labels"]
    np.testing.assert_allclose(scores, EXPECTED[name]["scores"], atol=1e-6)


def test_stored_models_cover_every_component_and_stay_small():
    headers = [zipfile.Path(path, "mlplug.json").read_text() for path in STORED.glob("*.mlplug")]
    covered = {name for header in headers for name in json.loads(header)["components"]}
    entries = installed().entries("classifier") + installed().entries("transformer")
    assert {entry.name for entry in entries} <= covered, "run write_stored_models.py"
    assert sum(path.stat().st_size for path in STORED.iterdir()) < 300_000


@pytest.mark.parametrize("name", cases())
def test_every_component_survives_saving(name, tmp_path):
    spec, kind = cases()[name]
    need_all(spec)
    model, rows = mlplug.fit(spec, dataset(kind)), table("text", rows=30, start=50)
    before = model.predict_frame(rows)
    model.save(tmp_path / "model")
    loaded = mlplug.load_model(tmp_path / "model")
    assert loaded.predict_frame(rows).equals(before)
    assert (loaded.spec, loaded.columns) == (model.spec, model.columns)


@pytest.mark.parametrize("name", ["meka-python-base", "weka.j48", "eme"])
def test_a_model_loads_in_a_new_process(name):
    need_all(EXPECTED[name]["spec"])
    code = "import mlplug, sys; print(mlplug.load_model(sys.argv[1]).predict(sys.argv[2]).tolist())"
    done = run_python("-c", code, STORED / f"{name}.mlplug", STORED / "rows.csv")
    assert done.stdout.strip() == str(EXPECTED[name]["labels"]), done.stderr
