from .balanced import balanced_groups as balanced_groups
from .centres import Centres as Centres
from .kmeans import KMeans as KMeans
from .points import Points as Points
from .points import share_of as share_of
