"""Problem transformations: multi-label methods made of any single-label learner."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
