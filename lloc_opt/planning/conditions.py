"""A list of trials as PsychoPy and jsPsych load it. With a column `answer` added, it is a file of answers."""

import json
import os
from typing import Any

from lloc_opt.formats.output import whole_file, write_table
from lloc_opt.formats.stated_order import RANK
from lloc_opt.formats.text import FilePath
from lloc_opt.planning.planner import Planner


def write_conditions(
    path: FilePath, planner: Planner, trials: int, block_size: int, first_block: int = 1
) -> None:
    """JSON if the name says so, and otherwise CSV."""
    is_quadruples = planner.kind == "quadruples"
    names = ["left1", "left2", "right1", "right2"] if is_quadruples else ["center", "left", "right"]
    header = ["block", *names, *[name + RANK for name in names] * planner.is_ordered]
    rows: list[list[Any]] = []
    for number, row in enumerate(planner.next_rows(trials, block_size).tolist()):
        shown = row if is_quadruples else [row[0], row[1], row[3]]
        ranks = [item + 1 for item in shown] * planner.is_ordered
        rows.append([first_block + number // block_size, *(planner.items[item] for item in shown), *ranks])
    if not os.fspath(path).lower().endswith(".json"):
        return write_table(path, header, rows)
    with whole_file(path) as file:
        return json.dump([dict(zip(header, row, strict=True)) for row in rows], file, indent=1)
