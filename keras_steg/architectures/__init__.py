"""One record for each detector. `__init__.pyi` lists them. Nothing here imports Keras."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
