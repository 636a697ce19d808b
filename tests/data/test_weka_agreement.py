"""We read what the real Weka reads, and Weka and MEKA read what we write."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest

import mlplug
from loaded import assert_same, matrix, shown_rows
from mlplug.data.arff import reader
from mlplug.data.saving import save
from support import benchmark, folder, need

WORDS = [
    "a",
    "B",
    "two words",
    "it's",
    'a "b"',
    "50%",
    "x,y",
    "{z}",
    "?",
    "",
    " ",
    "a\\b",
    "é",
    "猫",
]
WORDS += [
    "tab\there",
    "new\nline",
    "cr\rhere",
    "1",
    "1.0",
    "-2",
    "@data",
    "=1+1",
    "\x1e",
    "😀",
    "?x",
]
NUMBERS = ["0", "-0", "1", "+7", ".5", "2.", "1E-3", "-4.25e+10", "1.5f", "2d", "0x1p3", "'3.5'"]
NUMBERS += ["NaN", "007", "9007199254740993", "0.0000000000000000000000001", "1e-320", "-Infinity"]
DATES = {
    "": "%Y-%m-%dT%H:%M:%S",
    "yyyy-MM-dd": "%Y-%m-%d",
    "'dd/MM/yy hh:mm a'": "'%d/%m/%y %I:%M %p'",
    "\"EEE, d MMM yyyy 'at' HH:mm Z\"": "'%a, %d %b %Y at %H:%M +0130'",
    "yyyyMMdd": "%Y%m%d",
    "HH:mm:ss.SSS": "%H:%M:%S.%d",
}


@pytest.fixture(scope="module")
def java():
    need("weka.j48")
    from mlplug_weka.jvm import java_class

    zones = java_class("java.util.TimeZone")
    before = zones.getDefault()
    zones.setDefault(zones.getTimeZone("UTC"))
    yield java_class
    zones.setDefault(before)


def weka_reads(java, path):
    return java("weka.core.Instances")(java("java.io.StringReader")(path.read_bytes().decode()))


def assert_weka_sees(instances, data):
    attributes = [instances.attribute(name) for name in data.feature_names + data.label_names]
    assert instances.numAttributes() == len(attributes)
    for column, attribute in zip(data.columns, attributes, strict=False):
        assert (attribute.isNominal(), attribute.isString()) == (
            column.kind == "nominal",
            column.kind == "text",
        )
        if attribute.isNominal():
            assert column.values == tuple(map(str, attribute.enumerateValues()))

    def value(row, attribute):
        if row.isMissing(attribute):
            return None
        return row.value(attribute) if attribute.isNumeric() else str(row.stringValue(attribute))

    for row, (features, labels) in zip(instances, shown_rows(data), strict=True):
        labels = [None if label is None else str(label) for label in labels]
        assert [value(row, attribute) for attribute in attributes] == features + labels
    assert [row.weight() for row in instances] == data.weights.tolist()


def spelt(word, rng):
    if word.isalnum() and rng.random() < 0.6:
        return word
    mark = rng.choice("'\"")
    escapes = {"\\": "\\\\", mark: f"\\{mark}", "\n": "\\n", "\r": "\\r"}
    escapes |= rng.choice([{}, {"\t": "\\t", "%": "\\%", "B": "\\102"}])
    return mark + "".join(escapes.get(letter, letter) for letter in word) + mark


def random_attribute(rng):
    """A declaration, and a function that draws a value for it."""
    kind = rng.choice(["numeric", "REAL", "Integer", "nominal", "nominal", "string", "date"])
    if kind == "nominal":
        values = rng.sample(WORDS, rng.randint(1, 5))
        declared = rng.choice([",", ", ", " "]).join(spelt(value, rng) for value in values)
        return f"{{{declared}}}", lambda: spelt(rng.choice(values), rng)
    if kind == "string":
        return kind, lambda: spelt(rng.choice(WORDS), rng)
    if kind == "date":
        pattern, layout = rng.choice(list(DATES.items()))
        start = datetime(1965, 1, 1)
        return (
            f"date {pattern}",
            lambda: f"{start + timedelta(seconds=rng.randrange(2**31)):{layout}}",
        )
    return kind, lambda: rng.choice(
        [rng.choice(NUMBERS), repr(rng.gauss(0, 9)), f"{rng.gauss(0, 99):.{rng.randint(0, 18)}f}"]
    )


def random_arff(rng):
    labels = [(rng.choice(["{0,1}", "{1,0}"]), lambda: rng.choice("01")) for _ in range(2)]
    attributes = [random_attribute(rng) for _ in range(rng.randint(1, 5))] + labels
    lines = ["% a comment's start", "@Relation 'r: -C -2'"]
    for place, (declared, _) in enumerate(attributes):
        lines += [f"@attribute {spelt(rng.choice(WORDS) + str(place), rng)}\t{declared}"]
    lines += ["@DATA", ",".join(draw() for _, draw in attributes)]
    sparse_share = rng.choice([0, 0.5, 1])
    for _ in range(rng.randint(0, 7)):
        cells = ["?" if rng.random() < 0.15 else draw() for _, draw in attributes]
        comma = rng.choice([",", ", ", " ,", "\t", " "])
        if rng.random() < sparse_share:
            pairs = [f"{place} {cell}" for place, cell in enumerate(cells) if rng.random() < 0.5]
            cells = [f"{{{comma.join(pairs)}}}"]
        cells += rng.choice([[], [], ["{2.5}"], ["{ 0 }"]])
        lines += [comma.join(cells), *rng.choice([[], [""], ["%"]])]
    ends = [rng.choice(["\n", "\r\n", " % it's a note\n"]) for _ in lines]
    return "".join(line + end for line, end in zip(lines, ends, strict=True))


@pytest.mark.parametrize("compile_from", [0, 10**9], ids=["compiled", "interpreted"])
def test_random_files(java, compile_from, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "COMPILE_FROM", compile_from)
    monkeypatch.setattr(reader, "BLOCK", 60)
    source, copy = tmp_path / "in.arff", tmp_path / "out.arff"
    for seed in range(compile_from, compile_from + 200):
        source.write_bytes(random_arff(random.Random(seed)).encode())
        data = mlplug.load(source)
        assert_weka_sees(weka_reads(java, source), data)
        save(data, copy)
        assert_weka_sees(weka_reads(java, copy), data)
        assert_same(mlplug.load(copy), data)


@pytest.mark.parametrize("name", ["birds", "genbase", "medical", "yeast"])
def test_benchmark_values(java, name):
    data = benchmark(name, "test")
    instances = weka_reads(java, folder("MLPLUG_DATA") / name / f"{name}-test.arff")
    values = np.array([row.toDoubleArray() for row in instances])
    np.testing.assert_array_equal(np.hstack([matrix(data), data.Y]), values)


def test_meka_finds_the_labels(java, tmp_path):
    need("meka.ecc")
    from mlplug_meka.bridge import load_meka

    load_meka()
    data = mlplug.load("digits", split="test")
    data.name = "it's: -C 2"
    save(data, tmp_path / "out.arff")
    instances = weka_reads(java, tmp_path / "out.arff")
    utilities = java("meka.core.MLUtils")
    utilities.prepareData(instances)
    assert instances.classIndex() == 7
    assert utilities.labelCardinality(instances) == pytest.approx(data.Y.sum(axis=1).mean())
