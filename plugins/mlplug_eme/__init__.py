"""Ensembles of label projections: EME, and the projection forest that grew out of it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
