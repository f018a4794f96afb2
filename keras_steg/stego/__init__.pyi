from .adaptive import Adaptive as Adaptive
from .escape import Escape as Escape
from .hcm import Hcm as Hcm
from .min import Min as Min
from .sign import Sign as Sign
