from .c45 import C45 as C45
