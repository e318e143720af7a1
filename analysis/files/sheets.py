"""A CSV log as programs and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...engine.errors import SmartcabError
from .storage import read_text

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_FLAGS = {"true": 1, "false": 0, "yes": 1, "no": 0, "1": 1, "0": 0, "1.0": 1, "0.0": 0}
_MINUS_SIGN = "\N{MINUS SIGN}"
# Thousands that cannot be taken for decimals, as in 1,234.5 and 1 234, and the mark to drop from each.
_GROUPED = {
    r"[-+]?\d{1,3}(,\d{3})+\.\d+": ",",
    "[-+]?\\d{1,3}([ \xa0\u202f]\\d{3})+([.,]\\d+)?": "[ \xa0\u202f]",
}
_POINT_IN_THOUSANDS = "^(\\s*[-+\N{MINUS SIGN}]?[1-9]\\d{0,2})\\.(?=\\d{3}\\b)"
_ROWS_SAMPLED = 1000
_FRACTIONS = ("epsilon", "alpha", "reward", "net_reward")


def plain_numbers(cells: Any) -> np.ndarray:
    """A series of cells as numbers, with NaN for any that is not one."""
    try:
        return np.asarray(cells, float)  # Python's own reading: that of pandas 2 can be out in the last digit
    except ValueError:
        text = cells.astype(str).str.strip().str.replace(_MINUS_SIGN, "-")
        for grouped, mark in _GROUPED.items():
            text = text.mask(text.str.fullmatch(grouped, na=False), text.str.replace(mark, "", regex=True))
        if _has_decimal_commas(text):
            text = text.str.replace(_POINT_IN_THOUSANDS, r"\1", regex=True).str.replace(",", ".")
        return np.asarray(pd.to_numeric(text, errors="coerce"), float)


def _has_decimal_commas(text: Any) -> bool:
    """Some comma cannot be marking thousands, and every point can."""
    with_comma = text[text.str.fullmatch(r"[-+]?[\d,]*,\d+([eE][-+]?\d+)?", na=False)]
    thousands = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
    with_point = text[text.str.match(r"[-+]?[\d,]*\.\d", na=False)]
    points_are_thousands = with_point.str.match(_POINT_IN_THOUSANDS).all() and len(with_point) <= len(with_comma)
    return not thousands.all() and points_are_thousands


def _column_name(cell: str) -> str:
    return re.sub(r"[^a-z0-9]", "", cell.lower())


class Sheet:
    """The rows below a log's header. Each reader gives a column, or names the line that it cannot read."""

    def __init__(self, path: Path, noun: str, marks: tuple[str, str], layouts: Sequence[tuple[str, ...]]) -> None:
        """Each row is a `noun`. The header is the line that names both `marks`; it must fit one of the `layouts`."""
        self._path, self._noun = path, noun
        text = read_text(path)
        header_line, self._separator, names = self._find_header(text, marks, layouts)
        self.columns = wanted = max(layouts, key=lambda layout: len(set(layout) & set(names)))
        if wrong := [name for name in wanted if names.count(name) != 1]:
            raise SmartcabError(f"{path}, line {header_line}: the header must have one column {wrong[0]!r}.")
        rows = self._parse(text, header_line, names, as_text=_FRACTIONS)  # see `plain_numbers`
        fractions = rows[[name for name in wanted if name in _FRACTIONS]].head(_ROWS_SAMPLED)
        if _has_decimal_commas(pd.Series(fractions.to_numpy().ravel()).dropna().astype(str).str.strip()):
            # Then a point marks thousands, and pandas would read 1.000 steps as one.
            rows = self._parse(text, header_line, names, as_text=names).replace(_POINT_IN_THOUSANDS, r"\1", regex=True)
        self._rows = rows[list(wanted)].dropna(how="all")
        if self._rows.empty:
            raise SmartcabError(f"{path} has a header and no {noun}s.")

    def _find_header(
        self, text: str, marks: tuple[str, str], layouts: Sequence[tuple[str, ...]]
    ) -> tuple[int, str, list[str]]:
        known = {_column_name(name): name for layout in layouts for name in layout}
        for number, line in enumerate(text[:100_000].split("\n")[:_LINES_ABOVE_HEADER], 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator), [])
                names = [known.get(_column_name(cell), f"other {place}") for place, cell in enumerate(cells)]
                if set(marks) <= set(names):
                    return number, separator, names
        raise SmartcabError(
            f"{self._path} is not a {self._noun} log: no header names the columns {marks[0]!r} and {marks[1]!r}."
        )

    def _parse(self, text: str, header_line: int, names: list[str], as_text: Sequence[str]) -> Any:
        body = "".join(text.split("\n", header_line)[header_line:])
        # A first row of our own fixes the width, so that pandas never takes a longer row's start for an index.
        spare = [f"spare {number}" for number in range(3)]
        try:
            rows = pd.read_csv(
                io.StringIO(self._separator * (len(names) + len(spare) - 1) + "\n" + body),
                sep=self._separator,
                names=names + spare,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                dtype=dict.fromkeys(as_text, object),
            )
        except pd.errors.ParserError as error:
            cause = "it is cut off inside a quoted field" if "EOF" in str(error) else "a row has too many fields"
            raise SmartcabError(f"{self._path} cannot be read: {cause}.") from None
        self._rows = rows.set_axis(rows.index + header_line)
        self.refuse(self._rows[spare].notna().any(axis=1), "this row has more fields than the header")
        return self._rows

    def refuse(self, bad: Any, complaint: str, column: str | None = None) -> None:
        """Raise for the first row that is `bad`, if any, naming its line."""
        if not np.any(bad):
            return
        place = int(np.argmax(bad))
        row = self._rows.iloc[place]
        if column and pd.isna(row[column]):
            complaint = f"{column} is missing"
        elif column:
            complaint = f"{column} is {str(row[column])[:60]!r}, {complaint}"
        cut_off = column and place == len(self._rows) - 1
        hint = " It is the last row: the file may be cut off." if cut_off else ""
        raise SmartcabError(f"{self._path}, line {row.name}: {complaint}.{hint}")

    def numbers(self, column: str) -> np.ndarray:
        """A column of finite numbers."""
        numbers = plain_numbers(self._rows[column])
        self.refuse(~np.isfinite(numbers), "not a plain number", column)
        return numbers

    def wholes(self, column: str) -> np.ndarray:
        """A column of whole numbers."""
        if self._rows[column].dtype.kind not in "iuf":  # in a whole number, a comma can only mark thousands
            self._rows[column] = self._rows[column].astype(str).str.replace(r"(?<=\d),(?=\d{3}\b)", "", regex=True)
        return self.as_wholes(column, self.numbers(column))

    def as_wholes(self, column: str, numbers: np.ndarray) -> np.ndarray:
        """Numbers that were read from this column, as whole ones."""
        self.refuse((numbers % 1 != 0) | (abs(numbers) > 2**31), "not a whole number in range", column)
        return numbers.astype(np.int64)

    def flags(self, column: str) -> np.ndarray:
        """A column of true and false, however they are spelled."""
        codes, words = pd.factorize(self._rows[column], use_na_sentinel=False)
        flags = np.array([_FLAGS.get(str(word).strip().lower(), -1) for word in words])[codes]
        self.refuse(flags < 0, "not true or false", column)
        return flags == 1

    def entries(self, column: str, keys: list[str]) -> list[np.ndarray]:
        """From cells like `{'a': 0.5, 'e': 1.0}`, which are matched and never evaluated."""
        codes, cells = pd.factorize(self._rows[column], use_na_sentinel=False)
        entry = re.compile(r"""(\w+)['"\u2019]?\s*:\s*([-+]?\d+\.?\d*(?:e[-+]?\d+)?)\s*[,}]""")
        found = (dict(entry.findall(str(cell)[:500].lower())) for cell in cells)
        values = np.array([[float(entries.get(key, "nan")) for key in keys] for entries in found])[codes]
        self.refuse(~np.isfinite(values).all(axis=1), f"which lacks a number for one of {', '.join(keys)}", column)
        return list(values.T)
