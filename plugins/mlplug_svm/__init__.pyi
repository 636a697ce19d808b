from .machines import LinearModel as LinearModel
from .svm import SVM as SVM
