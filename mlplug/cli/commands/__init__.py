"""One module for each command, with a `command`. They import heavy libraries only when run."""
