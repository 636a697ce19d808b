"""A result store of each released format must open whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mlplug.harness.results import Results
from mlplug.harness.store import FILE


def test_format_1(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as store:
        store.executescript((Path(__file__).parent / "format-1.sql").read_text())
    # Only the first metric is stored: the second comes from the stored scores.
    cells = Results.open(tmp_path, metrics=["hamming_loss", "ranking_loss"]).cells
    assert [cell.status for cell in cells] == ["done", "done", "failed", "failed"]
    assert cells[0].metrics == pytest.approx({"hamming_loss": 4 / 15, "ranking_loss": 0.325})
    assert cells[1].metrics == pytest.approx({"hamming_loss": 4 / 15, "ranking_loss": 0.3})
    assert "k=30 needs more than" in cells[2].reason
