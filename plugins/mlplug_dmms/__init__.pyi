from .dmms import DMMS as DMMS
