"""Support vector machines, with a linear solver that suits any shape and scale of data."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
