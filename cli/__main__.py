"""`python -m smartcab.cli`."""

from . import script

if __name__ == "__main__":
    script()
