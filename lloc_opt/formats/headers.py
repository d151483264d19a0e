"""The headers that need no options, and what to say where there is another or none."""

from dataclasses import replace

from lloc_opt.formats.cells import is_numbers, listing, name_key
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.grids import Row
from lloc_opt.formats.layout import CODES_ADVICE, Layout
from lloc_opt.formats.sources import with_any_header
from lloc_opt.formats.table import Table

# Names as `name_key` spells them. The first layout whose columns are all there is taken.
_COMPARISONS = [
    Layout(("anchor", "near", "far")),
    Layout(("near1", "near2", "far1", "far2")),
    Layout(("head", "winner", "loser")),
    Layout(("left1", "left2", "right1", "right2"), "answer", ["answer"], "left", "right"),
    *(
        Layout(columns, "answer", [answer], 1, 0, presumes_order=True)
        for answer in ("resp", "response")
        for columns in (("s1", "s2", "s3", "s4"), ("s2", "s1", "s3"))
    ),
    *(
        Layout((f"{prefix}{centre}", f"{prefix}left", f"{prefix}right"), "winner", [winner])
        for prefix in ("", "target", "index")
        for centre in ("center", "centre")
        for winner in ("answer", f"{prefix}winner", "indexwinner")
    ),
]
_ENDS = [("source", "target"), ("from", "to"), ("tail", "head"), ("src", "dst"), ("winner", "loser")]
_ARCS = [
    Layout((tail + end, head + end)) for end in ("", "name", "id", "node", "nodeid") for tail, head in _ENDS
]
_WEIGHT_NAMES = ("weight", "weights")
ARC_WEIGHT_NAMES = (*_WEIGHT_NAMES, "cost", "count", "value", "w")

_COLUMNS_ADVICE = (
    "name the columns of the anchor and the two other items with --columns A,B,C, and the answer with "
    "--answer, --winner, --odd, --central, --chosen or --ranked unless the first is always the closer"
)


def is_header(layout: Layout, row: Row) -> bool:
    if layout.columns and not layout.is_numbered:
        return set(map(name_key, layout.columns)) <= set(map(name_key, row))
    return not layout.columns and known_layout(row, layout.is_graph) is not None


def known_layout(header: Row, is_graph: bool = False) -> Layout | None:
    names = set(map(name_key, header))
    if "trial" not in names:  # Only MLDS in Python, which has this column too, is known to code it so.
        names.discard("response")
    layouts = _ARCS if is_graph else _COMPARISONS
    return next((known for known in layouts if names >= {*known.columns, *known.answers}), None)


def completed(layout: Layout, table: Table) -> Layout:
    """The layout with what the header says wherever the user said nothing."""
    if not table.has_header:
        return _for_numbered_columns(layout, table)
    known = known_layout(table.header, layout.is_graph)
    if known and known.presumes_order and layout.question in (None, "answer"):
        layout = replace(layout, presumes_order=not layout.columns or known.answers == ["resp"])
    if not layout.columns:
        if known is None:  # Only a DataFrame gets this far without a known header.
            reader = "read_graph" if layout.is_graph else "read"
            raise table.error(
                f"the columns {listing(table.header)} are not known ones; say which hold the items with "
                f"lloc_opt.{reader}(frame, columns=[...])"
            )
        layout = replace(layout, columns=known.columns)
    is_open = not layout.question and "answer" not in layout.declined
    if known and known.question and is_open and set(map(name_key, layout.columns)) == set(known.columns):
        layout = _answered_like(layout, known, table)
    if layout.weight is None and "weight" not in layout.declined and not (layout.is_graph and layout.count):
        usual = ARC_WEIGHT_NAMES if layout.is_graph else _WEIGHT_NAMES
        free = set(usual) - set(map(name_key, layout.named))
        weights = [name for name in table.header if name_key(name) in free]
        if len(weights) > 1:
            raise table.error(f"choose among the columns {listing(weights)} with --weight")
        layout = replace(layout, weight=weights[0] if weights else None)
    return layout


def _answered_like(layout: Layout, known: Layout, table: Table) -> Layout:
    if layout.first_closer is not None or layout.second_closer is not None:
        return replace(layout, question="answer", answers=known.answers)
    if known.question == "answer" and list(map(name_key, layout.columns)) != list(known.columns):
        raise table.error(f"with these --columns, {CODES_ADVICE}")
    fields = ("question", "answers", "first_closer", "second_closer", "presumes_order")
    return replace(layout, **{name: getattr(known, name) for name in fields})


def _for_numbered_columns(layout: Layout, table: Table) -> Layout:
    first = table.header  # An array has no header, whatever its first row holds.
    if isinstance(table, FileTable) and table.first_rows:
        headed = with_any_header(table)
        first = headed.header if headed.has_header else table.first_rows[0]
        if layout.is_numbered and (headed.has_header or known_layout(first, layout.is_graph)):
            raise table.error(f"it has the header {listing(first)}, so give --columns these names")
    if layout.is_numbered:
        return layout
    if layout.columns:
        absent = [column for column in layout.columns if name_key(column) not in map(name_key, first)]
        raise table.error(f"there is no column {listing(absent)} in the header {listing(first, 40)}")
    if len(table.header) < 3:
        raise table.error("there are no comparisons: they need at least three columns, as in anchor,near,far")
    if not is_numbers(first):
        raise table.error(
            f"the first row, {listing(first, 40)}, is not a known header such as anchor,near,far; "
            f"{_COLUMNS_ADVICE}. With no header, number them, as in --columns 1,2,3"
        )
    if len(table.header) > 3:
        raise table.error(
            f"there are {len(table.header)} columns and no header; say what they are, as in --columns "
            "1,2,3,4 for quadruples, or --columns 1,2,3 with --answer 4, --odd 4, --count 4 or --weight 4"
        )
    return replace(layout, columns=table.header)
