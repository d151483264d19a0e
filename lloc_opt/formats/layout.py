"""Which column holds what: as the user says, or as a known header does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from lloc_opt.formats.cells import code_key, listing, looks_numeric, name_key
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.formats.headers import is_numbers, table_under_header, table_without_header
from lloc_opt.formats.table import Table
from lloc_opt.runtime.errors import InputError

_NO_COLUMN = "none"


@dataclass(frozen=True)
class Layout:
    """`columns` are the anchor, a first and a second item; or a first and a second pair.

    The first is the closer, unless `answer` holds a code that tells, or `winner` names the closer item.
    """

    columns: Sequence[str] = ()
    answer: str | None = None
    first_closer: Any = None
    second_closer: Any = None
    winner: str | None = None
    weight: str | None = None
    presumes_order: bool = False

    def is_header(self, row: Row) -> bool:
        if self.columns and not self._is_numbered:
            return set(map(name_key, self.columns)) <= set(map(name_key, row))
        return not self.columns and _known_layout(row) is not None

    def find_table(self, grids: list[Grid], name: str) -> tuple[Table, Self]:
        """The file's table, and the layout that reads it."""
        if table := table_under_header(grids, self.is_header):
            return table, self.completed(table)
        table, rows = table_without_header(grids, name)
        if self._is_numbered:
            if self._starts_with_header(rows):
                raise table.error(f"it has the header {listing(rows[0])}, so give --columns these names")
            return table, self.completed(table)
        if self.columns:
            absent = [column for column in self.columns if name_key(column) not in map(name_key, rows[0])]
            raise table.error(f"there is no column {listing(absent)} in the header {listing(rows[0], 40)}")
        if not is_numbers(rows[0]):
            raise table.error(
                f"the first row, {listing(rows[0])}, is not a known header such as anchor,near,far; name "
                "the columns of the anchor and the two other items with --columns A,B,C, or give "
                "--columns 1,2,3 if there is no header"
            )
        if len(table.header) > 3:
            raise table.error(
                f"there are {len(table.header)} columns and no header; say what they are, as in --columns "
                "1,2,3,4 for quadruples or --columns 1,2,3 --weight 4 for weighted triplets"
            )
        return table, replace(self, columns=table.header).completed(table)

    def completed(self, table: Table) -> Self:
        """This layout with what the header says wherever the user said nothing."""
        known = _known_layout(table.header)
        layout = replace(self, presumes_order=known is not None and known.presumes_order)
        if not self.columns:
            if known is None:  # Only a DataFrame gets this far without a known header.
                raise table.error(
                    f"the columns {listing(table.header)} are not known ones such as anchor, near, far; say "
                    "which hold the items with lloc_opt.read(frame, columns=[...])"
                )
            layout = replace(layout, columns=known.columns)
        if known and not (self.answer or self.winner) and _items(layout) == _items(known):
            layout = layout._answered_like(known, table)
        if self.weight is None:
            named = (name for name in table.header if name_key(name) in ("weight", "weights"))
            layout = replace(layout, weight=next(named, None))
        if (self.columns or known in _PLAIN) and not (layout.answer or layout.winner):
            layout._refuse_unread(table, _ANSWER_NAMES, "--answer")
        if known in _PLAIN and layout.weight is None:
            layout._refuse_unread(table, _COUNT_NAMES, "--weight")
        answer, weight = (None if name == _NO_COLUMN else name for name in (layout.answer, layout.weight))
        layout = replace(layout, answer=answer, weight=weight)
        layout._require_consistent()
        return layout

    @property
    def _is_numbered(self) -> bool:
        return bool(self.columns) and all(name.isdecimal() and name[0] != "0" for name in self.columns)

    def _starts_with_header(self, rows: list[Row]) -> bool:
        """Whether the first row has known names, or has words where the others have numbers."""
        items = [[cell for place, cell in enumerate(row) if str(place + 1) in self.columns] for row in rows]
        words_over_numbers = len(rows) > 1 and all(map(is_numbers, items[1:]))
        return _known_layout(rows[0]) is not None or (
            words_over_numbers and not any(map(looks_numeric, items[0]))
        )

    def _answered_like(self, known: "Layout", table: Table) -> Self:
        if self.first_closer is not None or self.second_closer is not None:
            return replace(self, answer=known.answer or known.winner)
        if known.answer and list(map(name_key, self.columns)) != list(known.columns):
            raise table.error(f"with these --columns, {CODES_ADVICE}")
        codes = {"first_closer": known.first_closer, "second_closer": known.second_closer}
        return replace(self, answer=known.answer, winner=known.winner, **codes)

    def _refuse_unread(self, table: Table, names: Sequence[str], option: str) -> None:
        """Ignoring such a column could give a wrong result, and using it would be a guess."""
        for name in table.header:
            if name_key(name) in names and name_key(name) not in _items(self):
                raise table.error(
                    f"column {name!r} may matter: use it with {option} {name}, or give {option} {_NO_COLUMN}"
                )

    def _require_consistent(self) -> None:
        if len(self.columns) not in (3, 4):
            raise InputError(f"--columns takes 3 or 4 columns, not {len(self.columns)}")
        if self.winner and (self.answer or len(self.columns) == 4):
            raise InputError("--winner is for triplets, and takes the place of --answer")
        codes = [code_key(code) for code in (self.first_closer, self.second_closer) if code is not None]
        if codes and not self.answer:
            raise InputError("--first-closer and --second-closer need --answer, the column of the codes")
        if len(set(codes)) < len(codes):
            raise InputError("--first-closer and --second-closer must differ")


CODES_ADVICE = "say what the answers mean with --first-closer CODE --second-closer CODE"

_ANSWER_NAMES = ("answer", "response", "resp", "respkeys", "keyrespkeys", "choice", "chosen")
_COUNT_NAMES = ("count", "counts", "votes", "freq", "w", "wt")

# Names as `name_key` spells them. The first layout whose columns are all there is taken.
_PLAIN = [Layout(("anchor", "near", "far")), Layout(("near1", "near2", "far1", "far2"))]
_KNOWN = [
    *_PLAIN,
    Layout(("head", "winner", "loser")),
    Layout(("s1", "s2", "s3", "s4"), "resp", 1, 0, presumes_order=True),
    Layout(("s2", "s1", "s3"), "resp", 1, 0, presumes_order=True),
    *(
        Layout((f"{prefix}{centre}", f"{prefix}left", f"{prefix}right"), winner=winner)
        for prefix in ("", "target", "index")
        for centre in ("center", "centre")
        for winner in ("answer", f"{prefix}winner", "indexwinner")
    ),
]


def _known_layout(header: Row) -> Layout | None:
    names = {None, *map(name_key, header)}
    return next((known for known in _KNOWN if names >= {*known.columns, known.answer, known.winner}), None)


def _items(layout: Layout) -> set[str]:
    return set(map(name_key, layout.columns))
