from .eme import EME as EME
from .lpforest import LPForest as LPForest
