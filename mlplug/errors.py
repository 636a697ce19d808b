"""The errors that a user can mend. The command line prints them without a traceback."""

from os import PathLike


class MlplugError(Exception):
    """Base of every error that mlplug raises on purpose."""


class DataError(MlplugError, ValueError):
    """Bad input, named by file and line where it has them."""

    def __init__(
        self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = [str(self.file)] if self.file else []
        place += [f"line {self.line}"] if self.line else []
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class SpecError(MlplugError, ValueError):
    """A spec string that cannot be read, or that names something unknown."""


class ParameterError(MlplugError, ValueError):
    """A parameter value that is impossible, by itself or for the data."""


class PluginError(MlplugError):
    """A plugin that is broken, or that clashes with another."""


class RequirementError(MlplugError, RuntimeError):
    """Something that a method needs is not installed. The message says how to get it."""
