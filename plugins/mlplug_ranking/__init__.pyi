from .bpmll import BPMLL as BPMLL
from .ranksvm import RankSVM as RankSVM
