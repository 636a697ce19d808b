"""MLLD, naive Bayes on a graph of the labels, with its discretisers MLAIM and CAIM."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
