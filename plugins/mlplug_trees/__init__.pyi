from .c45 import C45 as C45
from .tree import Tree as Tree
