"""The versions that are recorded with every stored result and model."""

import platform
from importlib.metadata import version

_LIBRARIES = ("mlplug", "numpy", "scipy", "scikit-learn", "numba", "pandas")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
