"""A study's tables and figures, from its store alone."""

from mlplug.report.writing import write_report

__all__ = ["write_report"]
