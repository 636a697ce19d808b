"""Finds Weka and Java without starting or importing either."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from mlplug import Finding, Requirement


def install_command(apt: str, brew: str, conda: str) -> str:
    """The command that installs a program on this kind of system."""
    commands = {"linux": f"sudo apt install {apt}", "darwin": f"brew install {brew}"}
    return commands.get(sys.platform, f"conda install -c conda-forge {conda}")


def weka_jars() -> list[Path]:
    """The jars that python-weka-wrapper3 carries."""
    package = find_spec("weka")
    if package is None or package.origin is None:
        return []
    jars = Path(package.origin).with_name("lib").glob("*.jar")
    return sorted(jar for jar in jars if not jar.stem.endswith("-src"))


def java_program(name: str) -> Path | None:
    """A program of the Java that JAVA_HOME names or, without that variable, of the PATH."""
    home = os.environ.get("JAVA_HOME")
    found = shutil.which(name, path=Path(home, "bin") if home else None)
    return Path(found).resolve() if found else None


def java_library() -> Path | None:
    """The JVM of the Java that was found. JPype's own search does not follow the PATH."""
    java = java_program("java")
    if java is None:
        return None
    names = ("lib/server/libjvm.so", "lib/server/libjvm.dylib", "bin/server/jvm.dll")
    return next((path for name in names if (path := java.parent.parent / name).exists()), None)


def _find_weka() -> Finding:
    jars = weka_jars()
    if jars and find_spec("jpype"):
        return Finding(True, str(jars[0].parent))
    return Finding(False, 'run `pip install "python-weka-wrapper3>=0.3.3,<0.4"`')


def _find_java() -> Finding:
    if java := java_program("java"):
        return Finding(True, str(java.parent.parent))
    if home := os.environ.get("JAVA_HOME"):
        return Finding(False, f"JAVA_HOME is {home}, which has no bin/java: correct or unset it")
    return Finding(False, f"run `{INSTALL_JDK}`, or set JAVA_HOME to Java 11 or later")


INSTALL_JDK = install_command("default-jdk-headless", "--cask temurin", "openjdk")
WEKA = Requirement("Weka", _find_weka)
JAVA = Requirement("Java", _find_java)
