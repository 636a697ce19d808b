from .mlaim import CAIM as CAIM
from .mlaim import MLAIM as MLAIM
from .mlld import MLLD as MLLD
