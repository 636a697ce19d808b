"""Which classes a model file may name, and how their instances are taken apart and rebuilt.

A file never chooses what is imported or called. It gets the registered components, a few classes
of the core, and those classes of a plugin that are plain records or declare ``saveable = True``.
"""

import pkgutil
import sys
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any

from sklearn.base import BaseEstimator

from mlplug.errors import PluginError
from mlplug.registry import Entry, installed

# Files hold the names on the left, so the classes are free to move.
_CORE = {
    "mlplug:ConstantModel": "mlplug.estimators.base_learner:ConstantModel",
    "mlplug:Dense": "mlplug.harness.preparation:Dense",
    "mlplug:EstimatorModel": "mlplug.estimators.base_learner:EstimatorModel",
    "mlplug:Outcome": "mlplug.estimators.base_learner:Outcome",
    "mlplug:Prediction": "mlplug.estimators.multi_label:Prediction",
    "mlplug:Schema": "mlplug.estimators.features:Schema",
}
# With one of these, a record would act when it is merely restored, looked at or dropped.
_ACTIVE = ("__del__", "__getattr__", "__setstate__")


def name_of(kind: type) -> str:
    """What a file calls a class. Raises PluginError for one that no file may hold."""
    place = f"{kind.__module__}:{kind.__qualname__}"
    for entry in _components():
        if entry.component.target.endswith(f":{kind.__name__}") and entry.target is kind:
            return entry.name
    name = next((name for name, target in _CORE.items() if target == place), place)
    if class_named(name) is not kind:
        raise _refusal(name)
    return name


def class_named(name: str) -> type:
    """The class behind a component's name, or behind ``module:Class``, if it is allowed."""
    if name in _CORE:
        return pkgutil.resolve_name(_CORE[name])
    module, colon, attribute = name.partition(":")
    if colon:
        kind = _defined_by_plugin(module, attribute)
        is_allowed = kind is not None and (_is_record(kind) or _is_declared(kind))
    else:
        entry = installed()[name]
        kind, is_allowed = entry.target, entry in _components()
    if not is_allowed or not isinstance(kind, type):
        raise _refusal(name)
    return kind


def state_of(instance: Any) -> Any:
    kind: Any = type(instance)
    if kind.__getstate__ not in (object.__getstate__, BaseEstimator.__getstate__):
        return instance.__getstate__()
    if isinstance(instance, tuple):
        return dict(zip(kind._fields, instance, strict=True))
    if isinstance(instance, list | dict | set):
        raise _refusal(kind.__qualname__)  # Its items are no attributes, and would be lost.
    slots = {name: getattr(instance, name) for name in _slots(kind) if hasattr(instance, name)}
    return slots | getattr(instance, "__dict__", {})


def restore(kind: Any, state: Any) -> Any:
    """An instance with this state. No constructor and no property's setter runs."""
    if type(state) is not dict and not _restores_itself(kind):
        raise ValueError(f"the state of a {kind.__name__} is no mapping")
    if tuple in kind.__mro__:
        values = kind._field_defaults | state
        return tuple.__new__(kind, [values[name] for name in kind._fields])
    instance = object.__new__(kind)
    if _restores_itself(kind):
        instance.__setstate__(state)
        return instance
    for name in _required(kind) - state.keys():
        raise ValueError(f"a {kind.__name__} lacks its {name}")
    slots = _slots(kind)
    for name, value in state.items():
        if name in slots:
            object.__setattr__(instance, name, value)
        else:
            vars(instance)[name] = value
    return instance


def _components() -> list[Entry]:
    return [*installed().entries("classifier"), *installed().entries("transformer")]


def _defined_by_plugin(module: str, attribute: str) -> type | None:
    """Only components are imported, so a script in a plugin's package stays out of reach."""
    package = module.partition(".")[0]
    own = [e for e in _components() if e.plugin.replace(":", ".").partition(".")[0] == package]
    for entry in own:
        if module not in sys.modules:
            _ = entry.target
    kind = vars(sys.modules[module]).get(attribute) if own and module in sys.modules else None
    return kind if isinstance(kind, type) and kind.__module__ == module else None


def _is_record(kind: type) -> bool:
    is_named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    is_active = any(hook in vars(parent) for parent in kind.__mro__ for hook in _ACTIVE)
    return (is_dataclass(kind) or is_named_tuple) and not is_active


def _is_declared(kind: type) -> bool:
    return getattr(kind, "saveable", False) is True


@cache
def _restores_itself(kind: type) -> bool:
    """scikit-learn's own hook only compares its versions, which our estimators do not rest on."""
    return getattr(kind, "__setstate__", None) not in (None, BaseEstimator.__setstate__)


@cache
def _required(kind: type) -> set[str]:
    """A field that a later version adds with a default may be absent."""
    declared = fields(kind) if is_dataclass(kind) else ()
    return {field.name for field in declared if field.init and field.default is MISSING}


@cache
def _slots(kind: type) -> list[str]:
    declared = [name for parent in kind.__mro__ for name in vars(parent).get("__slots__", ())]
    return [name for name in declared if not name.startswith("__")]


def _refusal(name: str) -> PluginError:
    return PluginError(
        f"{name} is not allowed in a model file, which holds only plain values, arrays, installed "
        "components, and their plugins' dataclasses, named tuples and `saveable` classes"
    )
