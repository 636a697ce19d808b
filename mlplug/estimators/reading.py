"""Turns the X that users pass (arrays, sparse matrices, frames) into `Features`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from mlplug.errors import DataError, ParameterError
from mlplug.estimators.features import Categorical, Features, Matrix, Schema

# A code beyond this is a measurement or an identifier that was declared nominal by mistake.
MAX_CODE = 1_000_000


def read_training_features(X: Any, categorical: Categorical) -> Features:
    """Read X and learn its schema. A frame's categorical columns are nominal in any case."""
    if _is_frame(X):
        names = [str(name) for name in X.columns]
        categories = _frame_categories(X, _declared_counts(categorical, len(names), names))
    else:
        names, categories = None, {}
    values = _matrix(X, categories)
    declared = _declared_counts(categorical, values.shape[1], names)
    if sparse.issparse(X):  # See `Features.export`.
        declared |= getattr(X, "categorical", {})
    declared |= {column: max(len(listed), 1) for column, listed in categories.items()}

    schema = Schema(np.zeros(values.shape[1], dtype=np.int64), names, categories)
    if declared:
        schema.n_values[list(declared)] = list(declared.values())
        _count_codes(Features(values, schema))
    return Features(values, schema)


def read_features(X: Any, schema: Schema) -> Features:
    """Read X by a known schema. A nominal value that it does not declare counts as missing."""
    features = Features(_matrix(X, schema.categories), schema)
    if not _is_frame(X):
        _check_codes_are_clear(schema)
    if features.width != len(schema.n_values) or not schema.n_values.any():
        return features
    undeclared = _is_no_code(features, schema.n_values)
    if undeclared.any():
        features = Features(features.values.copy(), schema)
        features.stored[undeclared] = np.nan
    return features


def _check_codes_are_clear(schema: Schema) -> None:
    """A matrix holds codes. Where the categories are other numbers, it may well hold those."""
    for column, values in schema.categories.items():
        if values and not isinstance(values[0], str) and values != list(range(len(values))):
            raise DataError(f"the categories of {schema.name(column)} are numbers: pass a frame")


def _is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def _declared_counts(categorical: Any, width: int, names: list[str] | None) -> dict[int, int]:
    """The least number of values of each column that `categorical` names."""
    if categorical is None:
        return {}
    if not isinstance(categorical, Mapping):
        listed = np.atleast_1d(categorical)
        if listed.dtype == bool:
            if listed.shape != (width,):
                raise ParameterError(f"categorical has {listed.size} entries for {width} features")
            listed = np.flatnonzero(listed)
        categorical = dict.fromkeys(listed.tolist(), 2)
    places = {name: column for column, name in enumerate(names or [])}
    counts = {places.get(key, key): count for key, count in categorical.items()}
    for column in counts.keys() - set(range(width)):
        raise ParameterError(f"categorical names the column {column!r}, which X does not have")
    if not all(isinstance(column, int | np.integer) for column in counts) or not all(
        isinstance(count, int | np.integer) and 0 < count <= MAX_CODE for count in counts.values()
    ):
        raise ParameterError(f"categorical must give columns from 1 to {MAX_CODE:,} values each")
    return counts


def _frame_categories(frame: Any, declared: Mapping[int, int]) -> dict[int, list[Any]]:
    categories = {}
    for column, dtype in enumerate(frame.dtypes):
        if dtype.name == "category":
            categories[column] = dtype.categories.tolist()
        elif column in declared:
            categories[column] = frame.iloc[:, column].astype("category").cat.categories.tolist()
    return categories


def _matrix(X: Any, categories: Mapping[int, list[Any]]) -> Matrix:
    if _is_frame(X):
        X = _frame_matrix(X, categories)
    is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size
    if is_plain and not np.isinf(X).any():  # The general check costs more than a small model.
        return np.require(X, requirements=["C", "W"])
    try:
        values = check_array(
            X,
            accept_sparse="csr",
            dtype=np.float64,
            order="C",
            ensure_all_finite="allow-nan",
            input_name="X",
        )
    except ValueError as error:
        raise DataError(str(error)) from None
    if not sparse.issparse(values):
        # Kernels are compiled for writable arrays; a read-only one would compile them again.
        return np.require(np.asarray(values), requirements="W")
    values = sparse.csr_matrix(values, copy=not values.data.flags.writeable)
    if max(values.nnz, *values.shape) >= 2**31:
        raise DataError("a sparse X may have at most 2,147,483,647 rows, columns or stored values")
    values.indices, values.indptr = (
        np.asarray(a, np.int32) for a in (values.indices, values.indptr)
    )
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _frame_matrix(frame: Any, categories: Mapping[int, list[Any]]) -> np.ndarray:
    if not categories and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)
    values = np.empty(frame.shape, order="F")
    for position, (name, column) in enumerate(frame.items()):
        if position in categories:
            values[:, position] = _codes(column, categories[position])
            continue
        if column.dtype.kind in "mM":
            raise DataError(f"the column {name!r} holds times: convert it, as `mlplug.load` does")
        try:
            values[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            raise DataError(
                f"the column {name!r} is not numeric: make it categorical with "
                "astype('category'), or put `tfidf` first if it holds text"
            ) from None
    return values


def _codes(column: Any, categories: list[Any]) -> np.ndarray:
    """Code a column by value, since two frames number their categories differently."""
    own = column.array if column.dtype.name == "category" else column.astype("category").array
    code_of = {value: code for code, value in enumerate(categories)}
    recoded = [code_of.get(value, np.nan) for value in own.categories.tolist()]
    return np.array([*recoded, np.nan])[own.codes]  # pandas codes a missing value as -1.


def _count_codes(features: Features) -> None:
    """Raise the schema's numbers of values to what the columns hold."""
    schema, codes = features.schema, features.stored
    undeclared = _is_no_code(features, schema.n_values)
    if not undeclared.any():
        return
    columns = np.broadcast_to(features.stored_columns, codes.shape)
    wrong = _is_no_code(features, MAX_CODE * (schema.n_values > 0))
    if wrong.any():
        raise DataError(
            f"the nominal feature {schema.name(columns[wrong][0])} holds {codes[wrong][0]:g}: "
            "code its values as 0, 1, 2, ..., or pass a frame with a categorical column"
        )
    np.maximum.at(schema.n_values, columns[undeclared], codes[undeclared].astype(np.int64) + 1)


def _is_no_code(features: Features, limits: np.ndarray) -> np.ndarray:
    """Which stored values are neither missing nor one of 0 … limit - 1. A limit of 0 allows all."""
    codes, limit = features.stored, limits.astype(np.float64)[features.stored_columns]
    return ((codes < 0) | (codes >= limit) | (codes > np.floor(codes))) & (limit > 0)
