"""Writes the model files that every later release must open, with their predictions.

    PYTHONPATH=tests python tests/models/write_stored_models.py [--all]

It adds the files that are missing, such as a new method's. `--all` replaces every file, which is
right only while this format has not been released.
"""

import json
import shutil
import sys

import mlplug
from model_cases import LABELS, STORED, cases, dataset, table


def main(replace_all):
    if replace_all:
        shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir(exist_ok=True)
    rows, record = STORED / "rows.csv", STORED / "predictions.json"
    if not rows.exists():
        new = table("text", rows=8, start=100).drop(columns=LABELS)
        new.loc[1, "colour"], new.loc[2, "width"] = "violet", None
        new.to_csv(rows, index=False)
    expected = json.loads(record.read_text()) if record.exists() else {}
    for name, (spec, kind) in cases().items():
        if name not in expected:
            model = mlplug.fit(spec, dataset(kind))
            model.save(STORED / f"{name}.mlplug")
            labels, scores = model.predict_with_scores(rows)
            expected[name] = {"spec": spec, "labels": labels.tolist()}
            expected[name]["scores"] = scores.round(8).tolist()
    lines = (f"{json.dumps(name)}: {json.dumps(case)}" for name, case in expected.items())
    record.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main("--all" in sys.argv)
