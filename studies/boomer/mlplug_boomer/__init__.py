"""BOOMER as a plugin, a rival for the studies. It is no part of mlplug."""
