"""Builds Weka and MEKA objects from their command lines."""

from typing import Any

from mlplug import ParameterError
from mlplug_weka.jvm import java_class, java_errors, start


def from_command(command: str, kind: str, seed: int | None = None) -> Any:
    """A new object from "full.class.Name -options", which must be of the Java type `kind`.

    It gets the seed if it takes one and the command line gives it none with -S.
    """
    with java_errors(ParameterError):
        name, *options = [str(word) for word in _utils().splitOptions(command)] or [""]
        built = _configured(name, options, kind)
        takes_seed = isinstance(built, java_class("weka.core.Randomizable"))
        if seed is not None and takes_seed and "-S" not in _split(options)[0]:
            built.setSeed(int(seed) % 2**31)
        return built


def _configured(name: str, options: list[str], kind: str) -> Any:
    found = java_class(name)
    if not issubclass(found, java_class(kind)):
        raise ParameterError(f"{name} is not a {kind}")
    built = found.class_.getConstructor().newInstance()
    unread = start().JString[:](options)  # Weka blanks each option that it reads.
    if isinstance(built, java_class("weka.core.OptionHandler")):
        built.setOptions(unread)
    _utils().checkForRemainingOptions(unread)

    # Not every class refuses an unknown option, so check those of the nested one too.
    nested = _split(options)[1]
    if nested and isinstance(built, java_class("weka.classifiers.SingleClassifierEnhancer")):
        inner = str(built.getClassifier().getClass().getName())
        _configured(inner, nested, "weka.classifiers.Classifier")
    return built


def _split(options: list[str]) -> tuple[list[str], list[str]]:
    """A class's own options, and those that it passes on."""
    end = options.index("--") if "--" in options else len(options)
    return options[:end], options[end + 1 :]


def _utils() -> Any:
    return java_class("weka.core.Utils")
