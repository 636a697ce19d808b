from .mksmlt import MKSMLT as MKSMLT
from .smlt import SMLT as SMLT
from .tritraining import TriTraining as TriTraining
