import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With MLPLUG_NO_SKIPS set, a missing Java or data file is a failure."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("MLPLUG_NO_SKIPS"):
        report.outcome = "failed"
    return report
