"""Whole commands on large files, beside Weka's and MEKA's own command lines, in wall time.

Target: 2× the peer. Both sides may use all cores.

    python benchmarks/java_commands.py [FILE...]

The files are ARFF: "dense" has ten times yeast's rows, as noisy copies; "sparse" is bibtex.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np

import mlplug
from meka_peer import commands
from mlplug.data.saving import save
from mlplug_meka.installation import install
from mlplug_weka.requirements import java_program, weka_jars
from timing import noisy_copies, print_table, seconds

BR, _, J48 = commands(1)["br"].partition(" ")
CONVERTERS = "weka.core.converters"
PAIRS = {
    "describe data.arff": "weka.core.Instances data.arff",
    "convert data.arff data.csv": f"{CONVERTERS}.CSVSaver -i data.arff -o weka.csv",
    "convert data.csv again.arff --labels {labels}": f"{CONVERTERS}.CSVLoader data.csv -B 99999",
    "fit data.arff -m br -o model": f"{BR} -t data.arff -no-eval -d meka {J48}",
    "predict model data.arff -o out.csv": f"{BR} -l meka -T data.arff -no-eval -predictions o.arff",
    "compare -m br -d data.arff --cv holdout": f"{BR} -t data.arff -split-percentage 67 {J48}",
}


def dataset(name: str) -> mlplug.Dataset:
    if name == "sparse":
        return mlplug.load("bibtex")
    yeast = mlplug.load("yeast")
    data = noisy_copies(yeast, 10 * len(yeast), np.random.default_rng(0))
    data.X = data.X.round(6)
    return data


def measure(name: str) -> Iterator[tuple[object, ...]]:
    data = dataset(name)
    jars = os.pathsep.join(map(str, [*weka_jars(), *install().glob("*.jar")]))
    java = [str(java_program("java")), "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jars]
    with tempfile.TemporaryDirectory() as folder:
        save(data, f"{folder}/data.arff")

        def wall(*command: str, warm_up: bool) -> float:
            def run() -> None:
                subprocess.run(command, cwd=folder, check=True, capture_output=True)

            return seconds(run, time.perf_counter, budget=3, warm_up=warm_up)

        for own, peer in PAIRS.items():
            if name == "sparse" and own.startswith("compare"):
                continue  # MEKA would need as long again as for `fit`: about nine minutes.
            own = own.format(labels=-data.Y.shape[1])
            ours = wall(sys.executable, "-m", "mlplug", *own.split(), warm_up=True)
            theirs = wall(*java, *peer.split(), warm_up=False)
            yield name, f"`mlplug {own}`", ours, theirs, theirs / ours


if __name__ == "__main__":
    rows = (row for name in sys.argv[1:] or ["dense", "sparse"] for row in measure(name))
    print_table(["file", "command", "seconds", "Java's", "times faster"], rows)
