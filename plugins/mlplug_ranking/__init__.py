"""Methods that learn to rank the labels of a row: Rank-SVM and BP-MLL."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
