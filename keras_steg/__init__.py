"""Finds messages hidden in AAC audio and in generated text.

`__init__.pyi` lists the public names. Each loads on first use, so importing the package costs
neither TensorFlow nor numba.
"""

from lazy_loader import attach_stub

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
