"""Benchmark sets by name."""

import json
import os
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from mlplug.data.options import Column
from mlplug.data.table import Table
from mlplug.errors import DataError

URL = "https://raw.githubusercontent.com/{repository}/{commit}/{path}"

_SEGMENTS = {
    "top": "02356789",
    "upper_right": "01234789",
    "lower_right": "013456789",
    "bottom": "0235689",
    "lower_left": "0268",
    "upper_left": "045689",
    "middle": "2345689",
}


@cache
def catalog() -> dict[str, dict[str, dict[str, str]]]:
    """For each set, its files by role: train, test, all or labels."""
    return json.loads(resources.files("mlplug.data").joinpath("catalog.json").read_bytes())


def set_names() -> list[str]:
    return sorted([*catalog(), "digits"])


def fetch(name: str, role: str) -> Path:
    """A set's file from the folder MLPLUG_DATA, or else from the cache, downloaded if need be."""
    entry = catalog()[name][role]
    if folder := os.environ.get("MLPLUG_DATA"):
        for path in (Path(folder, name, entry["file"]), Path(folder, entry["file"])):
            if path.expanduser().is_file():
                return path.expanduser()
    import platformdirs
    import pooch

    url, cache = URL.format(**entry), platformdirs.user_cache_path("mlplug") / "data" / name
    try:
        cache.mkdir(parents=True, exist_ok=True)
        return Path(pooch.retrieve(url, f"sha256:{entry['sha256']}", entry["file"], cache))
    except ValueError:
        cause = "its checksum is wrong"
    except OSError as error:
        cause = str(error)
    raise DataError(
        f"could not download {url}: {cause}. If you have the file, put it at "
        f"{name}/{entry['file']} in a folder and set MLPLUG_DATA to that folder"
    )


def digits() -> Table:
    """scikit-learn's handwritten digits, labelled with the display segments that each one lights.

    The last third of the rows is the test part.
    """
    from sklearn.datasets import load_digits

    images = load_digits()
    lit = [[str(digit) in users for users in _SEGMENTS.values()] for digit in range(10)]
    values = np.hstack([images.data, np.array(lit)[images.target]])
    columns = [Column(name) for name in [*images.feature_names, *_SEGMENTS]]
    rows = np.arange(len(values))
    origins: list[Any] = [("digits", np.zeros_like(rows))]
    is_test = rows >= len(rows) * 2 // 3
    return Table(columns, values, origins, np.ones(len(rows)), list(_SEGMENTS), is_test=is_test)
