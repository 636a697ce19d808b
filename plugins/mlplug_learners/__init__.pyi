from .counts import Levels as Levels
from .forests import ExtraTrees as ExtraTrees
from .forests import RandomForest as RandomForest
from .logistic import Logistic as Logistic
from .naive_bayes import NaiveBayes as NaiveBayes
