from .features import LIFTFeatures as LIFTFeatures
from .lift import LIFT as LIFT
from .mlrbf import MLRBF as MLRBF
