"""The files of a report."""

import csv
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.metrics import f1_score

import mlplug
from harness_probes import dataset
from mlplug.ranks import rank_results
from mlplug.report import write_report
from mlplug.report.table import latex_text, markdown_text
from report_studies import made_up_study, numbered
from support import made_up, run_mlplug

AWKWARD = ["=1+1", "<b>x</b> &amp; y", r"$\oops{$ 50%", "[a](b) | *c* _d_ `e`", "two\nlines\x01"]
FAILED = {"status": "failed", "reason": "it broke", "setting": None}


def table(folder, name):
    return pd.read_csv(folder / f"report/tables/{name}.csv", index_col=0)


def test_the_command_reports_a_real_study(tmp_path):
    methods = {f"k{k}": f"br(base=logistic(C={k}))" for k in (1, 9)}
    X, Y = made_up()
    Y[::5, 0] = -1
    data = dataset(X, Y, weights=np.arange(1.0, len(Y) + 1))
    results = mlplug.compare(methods, data, cv=2, jobs=1, out=tmp_path, metrics="micro_f1")
    store = (tmp_path / "results.sqlite").read_bytes()
    done = run_mlplug("report", tmp_path, "--metric", "macro_f1", "--convention", "mulan")
    assert done.stdout.strip() == str(tmp_path / "report.html"), done.stderr
    assert (tmp_path / "results.sqlite").read_bytes() == store

    folds = [results.predictions(cell) for cell in results.cells if cell.method == "k9"]
    figures = [mlplug.evaluate(*f[:3], "mulan", sample_weight=f.weights)["macro_f1"] for f in folds]
    assert table(tmp_path, "macro_f1").k9["made"] == pytest.approx(np.mean(figures))
    true, said, _, weights, _ = map(np.concatenate, zip(*folds, strict=True))
    known = true[:, 0] >= 0
    f1 = f1_score(true[known, 0], said[known, 0], sample_weight=weights[known])
    own = table(tmp_path, "per-label").query("method == 'k9' and label == 'y0'")
    assert own.f1.item() == pytest.approx(f1)
    for name in "report.html", "report.md":
        text = (tmp_path / name).read_text()
        for expected in "too few data sets", "mulan convention", "kfold(k=2", "minmax", "numpy":
            assert expected in text
        assert "p = " not in text
    assert (tmp_path / "report/figures/macro_f1-time.pdf").read_bytes().startswith(b"%PDF")


def test_a_folder_without_results_gets_a_message(tmp_path):
    done = run_mlplug("report", tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "holds no results" in done.stderr


def test_unfinished_cells_are_shown_and_not_ranked(tmp_path):
    outcomes = {("set 0", "a", 0): FAILED, ("set 1", "b", 0): {"setting": "transductive"}}
    outcomes |= {("set 2", "c", fold): FAILED for fold in (0, 1)}
    results = made_up_study(tmp_path, list("abc"), numbered("set", 8), outcomes=outcomes)
    write_report(results, tmp_path)
    assert rank_results(results, "macro_f1").left_out_datasets == ["set 0", "set 2"]
    assert table(tmp_path, "mean-ranks").N.tolist() == [6, 6]
    assert table(tmp_path, "macro_f1").isna().sum().to_dict() == {"a": 1, "b": 0, "c": 1}
    text = (tmp_path / "report.md").read_text()
    for expected in "(1 of 2)", "| failed |", "it broke", "b‡", "figures: set 0, set 2", "| differ":
        assert expected in text


def test_a_study_with_nothing_done_leaves_no_figure_of_an_earlier_one(tmp_path):
    write_report(made_up_study(tmp_path, ["a"], ["x"]), tmp_path)
    assert list(tmp_path.glob("report/figures/*"))
    outcomes = {("x", "a", fold): FAILED for fold in (0, 1)}
    write_report(made_up_study(tmp_path, ["a"], ["x"], outcomes=outcomes), tmp_path)
    assert not list(tmp_path.glob("report/figures/*"))
    assert "it broke" in (tmp_path / "report.html").read_text()


def test_names_stay_text(tmp_path):
    results = made_up_study(tmp_path, AWKWARD, AWKWARD, labels=AWKWARD, metrics=["macro_f1"])
    page = write_report(results, tmp_path).read_text()
    assert "<b>" not in page
    drawn = ElementTree.fromstring(page[page.rindex("<svg") : page.rindex("</svg>") + 6])
    assert set(AWKWARD[:4]) <= set(drawn.itertext())
    for path in tmp_path.glob("report/tables/*.csv"):
        with path.open(newline="") as stream:
            assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)
    assert (
        r"\$\textbackslash{}oops\{\$ 50\%" in (tmp_path / "report/tables/macro_f1.tex").read_text()
    )
    assert "<b>" not in MarkdownIt().render((tmp_path / "report.md").read_text())


@pytest.mark.parametrize("name", [*AWKWARD[:4], "a_b __c__ ~~d~~ \\", "![x](y)"])
def test_markdown_shows_a_name_as_it_is(name):
    [line] = MarkdownIt().enable("strikethrough").parseInline(markdown_text(name))
    assert [(token.type, token.content) for token in line.children] == [("text", name)]


def test_a_character_that_no_font_has_is_told_once(tmp_path, caplog, recwarn):
    write_report(made_up_study(tmp_path, ["é\U00013000", "b"], ["x"]), tmp_path)
    [message] = caplog.messages
    assert "has \U00013000:" in message
    assert not recwarn


def test_latex_reads_no_command_in_a_name():
    assert latex_text(r"[1]\input{x}#&") == r"{[}1]\textbackslash{}input\{x\}\#\&"


def test_the_same_results_give_the_same_files(tmp_path):
    results = made_up_study(tmp_path, ["a", "b"], ["x"], metrics=["macro_f1"])
    pages = [write_report(results, tmp_path / name) for name in "12"]
    first, second = ({f.name: f.read_bytes() for f in p.parent.rglob("*.*")} for p in pages)
    assert first == second
