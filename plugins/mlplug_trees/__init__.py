"""C4.5 decision trees that equal those of Weka's J48."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
