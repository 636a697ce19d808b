"""The Maven project that pins MEKA and holds the bridge to it."""
