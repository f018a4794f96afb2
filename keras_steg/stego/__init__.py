"""One hiding scheme a file. `__init__.pyi` lists the audio schemes."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
