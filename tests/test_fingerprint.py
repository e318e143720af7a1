"""A fingerprint changes with all that code reads, and with nothing else."""

import os
import subprocess
import sys
import threading
from types import ModuleType

import numpy as np
import pytest

from smartcab.engine.fingerprint import fingerprint

IMPORTS = """
import abc, collections, contextlib, dataclasses, enum, functools, logging, math, re, threading, typing
import numpy as np
import helper
from random import choice, random
from numpy.random import rand
"""
CODE = '''
LIMIT, UNUSED = 101, 900
WORDS = {"red", "green", "amber", ("a", frozenset({"b", "c102"}))}
TABLE = np.array([[1.5, 103]])
COUNTS = collections.defaultdict(list, a=[104])
PATTERN, LOCK, LOG = re.compile("a105"), threading.Lock(), logging.getLogger(__name__)
DRAWS = np.random.default_rng(106)
look_up = {"a": 107}.get

class Colour(enum.Enum):
    RED = 108
    BLUE = 2

@dataclasses.dataclass(frozen=True, slots=True)
class Point:
    x: int
    y: int = 109

class Pair(typing.NamedTuple):
    first: int
    second: int = 110

PLACES = {Point(1), Point(111), Colour.RED, Colour.BLUE}

@functools.cache
def cached(n):
    return 112 if n < 2 else cached(n - 1)

@contextlib.contextmanager
def managed():
    yield 113

@functools.singledispatch
def shown(value):
    return 0
shown.register(int, lambda value: 100)

def scaled(by):
    return lambda x: x * by

class Base(abc.ABC):
    rate = 114
    def step(self):
        return 115

class Thing(Base):
    """A docstring."""
    rate = 116
    double, partial = scaled(117), functools.partial(max, 118)

    def __init__(self, size=119, *, depth=120):
        self.size = size

    def step(self):
        """Another."""
        try:
            LOG.debug(math.sqrt(LIMIT) + helper.used() + super().step() + random() + rand())
        except KeyError:
            pass
        if self.size in {"x", "y121"}:
            return [TABLE[0] + n for n in WORDS], COUNTS, PATTERN, LOCK, DRAWS, PLACES, Pair, look_up, choice
        return sorted([], key=None), cached(2), managed(), shown(1)

    @property
    def late(self):
        from lazy import VALUE
        return VALUE + 122

    @functools.cached_property
    def kept(self):
        return 123

    @staticmethod
    def static():
        return 124

    @classmethod
    def make(cls):
        return cls(125)
'''
FILES = {"mine.py": IMPORTS + CODE, "helper.py": "K = 126\nOTHER = 901\ndef used(): return K", "lazy.py": "VALUE = 127"}
NAMES = [name.removesuffix(".py") for name in FILES]


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """The fingerprint of `Thing`, from a new folder in which some text was replaced."""

    def load(old="", new=""):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text.replace(old, new))
        monkeypatch.syspath_prepend(folder)
        try:
            return fingerprint(__import__("mine").Thing)
        finally:
            for name in NAMES:
                sys.modules.pop(name, None)

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "777") for number in range(100, 128)),
        ("n < 2", "n <= 2"),
        ("math.sqrt", "math.log"),
        ("KeyError", "ValueError"),
        ("key=None", "reverse=None"),
        ("1.5, 103]]", "1.5], [103]]"),
        ("LIMIT, UNUSED = 101", "LIMIT, UNUSED = 101.0"),
        ("@staticmethod", "@classmethod"),
        ("partial(max", "partial(min"),
    ],
)
def test_every_edit_that_the_code_can_see_is_noticed(edited, old, new):
    assert edited(old, new) != edited()


@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("\n", "\n\n# a comment\n"), ("A docstring.", "B"), ('"""Another."""', ""), ("90", "80")],
)
def test_moves_comments_docstrings_and_unread_values_do_not_count(edited, old, new):
    assert edited(old, new) == edited()


def test_it_is_the_same_in_a_script_a_notebook_a_module_and_a_pickle(edited, tmp_path):
    expected, folder = edited(), tmp_path / "0"
    report = "\nfrom smartcab.engine.fingerprint import fingerprint\nprint(fingerprint(Thing))"
    scripts = [
        IMPORTS + CODE + report,
        "from mine import Thing" + report,
        f"exec({IMPORTS!r}); exec({CODE!r})" + report,  # cell by cell
        IMPORTS
        + CODE
        + "import copy; copy.deepcopy((Thing(), Point(1))); cached(5); shown(1); random(); rand()"
        + report,
    ]
    for seed, script in enumerate(scripts):
        (folder / "script.py").write_text(script)
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        assert subprocess.check_output([sys.executable, folder / "script.py"], env=environment).split() == [
            expected.encode()
        ]


class Box:
    def __init__(self, content):
        self.content = content

    def open(self):
        return self.content


def test_objects_count_by_their_attributes():
    def contents():
        plain = [1, 1.0, True, "1", b"1", None, [1], (1,), {1}, {1: 1}, [[1], 2], [[1, 2]], [], threading.Lock()]
        arrays = [np.zeros(5000), np.eye(1, 5000, 2500)[0], np.zeros(5000, int), np.array([Box(1)]), np.array([Box(2)])]
        return [*plain, *arrays, np.float64(1), Box(1).open, Box(2).open, np.sin, np.cos, sys, os]

    first, second = ([fingerprint(Box(content)) for content in contents()] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first)


def test_cycles_and_long_chains_end():
    def chain(end):
        box = last = Box(end)
        for _ in range(5000):
            box = Box(box)
        last.friends = {box, last}
        return box

    assert fingerprint(chain(1)) == fingerprint(chain(1)) != fingerprint(chain(2))


def test_a_patch_is_noticed_unless_its_package_counts_by_name(monkeypatch):
    before = fingerprint(Box), fingerprint(Box, by_name=(__name__,)), fingerprint(np.polynomial.Polynomial)
    monkeypatch.setattr(Box, "open", lambda self: None)
    monkeypatch.setattr(np.polynomial.Polynomial, "maxpower", 3)
    assert fingerprint(Box) != before[0]
    assert (fingerprint(Box, by_name=(__name__,)), fingerprint(np.polynomial.Polynomial)) == before[1:]


def test_a_module_that_is_passed_around_counts_whole():
    module = ModuleType("made_up")
    before = fingerprint(lambda name: getattr(module, name))
    module.value = 1
    assert fingerprint(lambda name: getattr(module, name)) != before
