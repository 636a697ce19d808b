"""The command line: the only part of mlplug that prints or exits."""
