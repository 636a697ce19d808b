"""The contract that every classifier, transformer and metric keeps, as checks for any test runner.

>>> for check in checks("hamming_loss"):
...     check()

With pytest: ``@pytest.mark.parametrize("check", checks("my_method"), ids=str)``.
"""

from mlplug.testing.contract import Check, checks

__all__ = ["Check", "checks"]
