"""Print the tables of docs/performance.md: all of them, or the sections named."""

import argparse
import importlib
import os
import platform
from importlib.metadata import version

SECTIONS = ("goals", "sweeps", "interfaces", "page", "results")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    sections = parser.parse_args().sections or SECTIONS
    if not set(sections) <= set(SECTIONS):
        parser.error(f"choose from {', '.join(SECTIONS)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("Mesa", "Numba"))
    print(f"Python {platform.python_version()}, {libraries}; {platform.machine()}, {os.cpu_count()} cores.")
    for section in sections:
        importlib.import_module(section).main()
