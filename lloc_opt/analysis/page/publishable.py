"""What every report offers: its findings in words, and its files."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lloc_opt.analysis.figures.drawing import save
from lloc_opt.analysis.page.findings import Finding
from lloc_opt.formats.output import whole_file, write_table
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.display import Tabular


class Publishable(Tabular):
    """Findings that go to a page, a figure and a table."""

    verdicts: tuple[Finding, ...]

    @property
    def summary(self) -> list[str]:
        """The main findings, a paragraph each."""
        return list(map(str, self.verdicts))

    def __str__(self) -> str:
        return "\n".join(self.summary)

    def figure(self, ax: Axes | None = None, in_d_prime: bool = False) -> Figure:
        raise NotImplementedError

    def _page(self, title: str) -> str:
        raise NotImplementedError

    def write_plot(self, path: FilePath) -> None:
        """PNG, PDF or SVG, by the end of the name."""
        save(self.figure(), path)

    def write_html(self, path: FilePath, title: str = "Scale report") -> None:
        text = self._page(title)
        with whole_file(path) as file:
            file.write(text)

    def write_csv(self, path: FilePath) -> None:
        """What is not known is left empty."""
        columns = self._columns()
        cells = (
            column if name in ("group", "item") else map(_cell, column) for name, column in columns.items()
        )
        write_table(path, list(columns), zip(*cells, strict=True))


def _cell(value: Any) -> Any:
    return (
        ("" if value != value else float(f"{round(value, 12):z.9g}")) if isinstance(value, float) else value
    )
