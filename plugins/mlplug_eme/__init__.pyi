from .eme import EME as EME
