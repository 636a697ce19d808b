"""The tables of figures: ranks, tests, metrics, times and labels."""

import math
from collections import Counter

import numpy as np

from mlplug.harness.records import DatasetRecord
from mlplug.harness.results import Summary
from mlplug.harness.table import duration as duration
from mlplug.ranks import Ranking
from mlplug.report.findings import TRANSDUCTIVE, WORSE, Findings, MetricFindings, p_value
from mlplug.report.table import Entry, Table

_ABSENT = Entry("–", missing=True)
_MOST_COLUMNS = 10


def mean_ranks(findings: Findings) -> Table:
    rows = [
        [
            _metric_name(metric),
            *_mean_ranks(findings, metric.ranking),
            _count(metric.ranking.datasets),
            _p(metric.ranking.p),
            Entry(_outcome(metric.ranking)),
        ]
        for metric in findings.metrics
    ]
    caption = "Mean rank over N data sets; the best is in bold. "
    if any(metric.ranking.iman_davenport for metric in findings.metrics):
        caption += f"p: Iman-Davenport. {WORSE} Worse than the best by Holm's test. "
    if any(metric.ranking.wilcoxon for metric in findings.metrics):
        caption += f"For two methods, p and {WORSE} (worse) are by Wilcoxon's test. "
    if any(not metric.ranking.untested for metric in findings.metrics):
        caption += f"The significance level is {findings.alpha:g}. "
    if any(metric.ranking.left_out_datasets for metric in findings.metrics):
        caption += "Data sets that lack a figure are left out. "
    header = ["Metric", *findings.shown.values(), "N", "p", "Verdict"]
    return Table(caption + _legend(findings), header, rows)


def tests(findings: Findings) -> Table | None:
    rows = []
    for metric in findings.metrics:
        ranking = metric.ranking
        row = [_metric_name(metric), _count(ranking.datasets)]
        for test in ranking.friedman, ranking.iman_davenport, ranking.wilcoxon:
            row += [_number(test.statistic, 3), _p(test.p)] if test else [_ABSENT] * 2
        rows.append([*row, _number(ranking.critical_difference, 3)])
    header = ["Metric", "N", "Friedman χ²", "p (χ²)", "Iman-Davenport F", "p (F)"]
    header += ["Wilcoxon T", "p (T)", "Nemenyi CD"]
    used = [n for n in range(len(header)) if any(not row[n].missing for row in rows)]
    if len(used) <= 2:
        return None
    caption = f"Tests over N data sets, at α = {findings.alpha:g}. {_legend(findings, False)}"
    return Table(caption, [header[n] for n in used], [[row[n] for n in used] for row in rows])


def holm(findings: Findings, metric: MetricFindings) -> Table | None:
    ranking = metric.ranking
    if ranking.holm is None or not ranking.differ:
        return None
    rows = [
        [
            Entry(findings.shown[method]),
            *(_number(z, 3), _p(p), _number(threshold, 4), _p(adjusted)),
            Entry("yes" if worse else "no"),
        ]
        for method, z, p, threshold, adjusted, worse in ranking.holm.itertuples()
    ]
    caption = f"Holm's test of {metric.name} against {ranking.best[0]}, at α = {findings.alpha:g}."
    return Table(caption, ["Method", "z", "p", "Threshold", "Adjusted p", "Worse"], rows)


def figures(findings: Findings, metric: MetricFindings) -> Table:
    ranking, sizes = metric.ranking, np.abs(metric.means.to_numpy())
    assert ranking.ranks is not None
    ranks = ranking.ranks.to_dict("index")
    digits = 4 if ((sizes > 0) & (sizes < 0.05)).any() else 3
    rows = []
    for dataset in findings.datasets:
        row, own = [Entry(dataset)], ranks.get(dataset, {})
        for method in findings.methods:
            entry = _figure(findings.summaries[dataset, method], metric.name, digits)
            entry.mark = TRANSDUCTIVE * ((dataset, method) in findings.transductive)
            if method in own and len(own) > 1:
                entry.best = own[method] == min(own.values())
                entry.shade = _shade(own[method], len(own))
            row.append(entry)
        rows.append(row)
    rows.append([Entry("Mean rank"), *_mean_ranks(findings, ranking)])
    caption = (
        f"{metric.name} ({metric.direction}): mean ± deviation over fits; the best is in bold. "
    )
    if not all(summary.complete for summary in findings.summaries.values()):
        caption += "A count in brackets marks a mean of only some cells, which is not ranked. "
    if ranking.worse:
        caption += f"{WORSE} Significantly worse (α = {findings.alpha:g}). "
    return _upright(Table(caption + _legend(findings), ["Data set", *findings.methods], rows))


def times(findings: Findings) -> Table:
    rows = [
        [Entry(dataset), *(_ABSENT if math.isnan(s) else Entry(duration(s), s) for s in seconds)]
        for dataset, *seconds in findings.seconds.itertuples()
    ]
    caption = "Median time to fit and predict one split."
    return _upright(Table(caption, ["Data set", *findings.shown.values()], rows))


def labels(findings: Findings, dataset: DatasetRecord) -> Table:
    found = [findings.label_f1(findings.summaries[dataset.name, m]) for m in findings.methods]
    unknown = np.full(len(dataset.label_names), np.nan)
    shares = next((pair[0] for pair in found if pair), unknown)
    scores = np.column_stack([pair[1] if pair else unknown for pair in found])
    rows = [
        [Entry(name), _number(share, 3), *(_number(f1, 3, shade=f1) for f1 in row)]
        for name, share, row in zip(dataset.label_names, shares, scores.tolist(), strict=True)
    ]
    caption = (
        f"F1 of each label over the test rows of all splits, with seed {findings.study.seeds[0]}. "
        "Share: how often the label is true. A dash: unfinished, or never true and never predicted."
    )
    return Table(caption, ["Label", "Share", *findings.shown.values()], rows)


def _figure(summary: Summary, metric: str, digits: int) -> Entry:
    done = len(summary.done)
    if not done:
        [(status, _)] = Counter(cell.status for cell in summary.cells).most_common(1)
        return Entry(status, missing=True)
    mean, deviation = summary.mean(metric), summary.deviation(metric)
    if math.isnan(mean):
        return Entry("undefined", missing=True)
    if not summary.complete:
        return Entry(f"{mean:.{digits}f}", note=f"{done} of {len(summary.cells)}", missing=True)
    spread = "" if math.isnan(deviation) else f"{deviation:.{digits}f}"
    return Entry(f"{mean:.{digits}f}", mean, spread)


def _mean_ranks(findings: Findings, ranking: Ranking) -> list[Entry]:
    ranks, best, worse = ranking.mean_ranks.to_dict(), ranking.best, ranking.worse
    entries = {
        method: Entry(
            f"{rank:.2f}",
            rank,
            mark=WORSE * (method in worse),
            best=method in best,
            shade=_shade(rank, len(ranks)),
        )
        for method, rank in ranks.items()
    }
    return [entries.get(method, _ABSENT) for method in findings.methods]


def _outcome(ranking: Ranking) -> str:
    if ranking.untested:
        return "too few data sets" if len(ranking.mean_ranks) != 1 else "one method"
    return "differ" if ranking.differ else "not significant"


def _upright(table: Table) -> Table:
    """Many methods fit a page better as rows."""
    is_wide = len(table.header) - 1 > max(_MOST_COLUMNS, len(table.rows))
    return table.transposed("Method") if is_wide else table


def _legend(findings: Findings, marks: bool = True) -> str:
    transductive = f"{TRANSDUCTIVE} Transductive: saw the test rows, unlabelled. "
    convention = f"Metrics follow the {findings.study.convention} convention."
    return transductive + convention if marks and findings.transductive else convention


def _metric_name(metric: MetricFindings) -> Entry:
    return Entry(metric.name, mark=" ↑" if metric.higher_is_better else " ↓", link=metric.name)


def _shade(rank: float, methods: int) -> float:
    return (methods - rank) / max(methods - 1, 1)


def _count(count: int) -> Entry:
    return Entry(str(count), count)


def _p(p: float | None) -> Entry:
    return _ABSENT if p is None else Entry(p_value(p), p)


def _number(value: float | None, digits: int, shade: float | None = None) -> Entry:
    if value is None or math.isnan(value):
        return _ABSENT
    return Entry(f"{value:.{digits}f}".replace("inf", "∞"), value, shade=shade)
