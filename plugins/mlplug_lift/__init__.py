"""Methods that describe a row by its distances to each label's clusters: LIFT and ML-RBF."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
