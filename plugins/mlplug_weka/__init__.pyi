from . import jvm as jvm
from .classifier import WekaClassifier as WekaClassifier
from .filter import WekaFilter as WekaFilter
from .j48 import J48 as J48
from .jvm import JavaError as JavaError
