"""What the tests of reading and writing share."""

import numpy as np

import mlplug


def matrix(data):
    """X as a dense array, with a nominal value as the index of its declaration."""
    if hasattr(data.X, "toarray"):
        return data.X.toarray()
    if not hasattr(data.X, "iloc"):
        return data.X
    columns = [
        column.cat.codes.replace(-1, np.nan) if column.dtype == "category" else column
        for _, column in data.X.items()
    ]
    return np.column_stack(columns).astype(float)


def assert_same(data, expected):
    assert data.columns == expected.columns
    assert data.label_names == expected.label_names
    assert list(data.rows()) == list(expected.rows())
    assert data.weights.tolist() == expected.weights.tolist()


def load_text(path, text, **options):
    path.write_bytes(text.encode())
    return mlplug.load(path, **options)
