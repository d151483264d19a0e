"""The style of the figures, and their files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from lloc_opt.formats.output import whole_file
from lloc_opt.formats.text import FilePath
from lloc_opt.runtime.errors import InputError

FORMATS = ("png", "pdf", "svg")

# For scripts that matplotlib's own font lacks, where they are installed.
_WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")
_STYLE: Any = {
    "font.family": ["sans-serif", *sorted(set(_WIDE_FONTS) & set(fontManager.get_font_names()))],
    "text.parse_math": False,  # A label such as $x$ is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lloc",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_UNDATED: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def plot_format(path: FilePath) -> str:
    if (kind := Path(path).suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{path}: the name of a plot must end in .png, .pdf or .svg")
    return kind


def save(figure: Figure, path: FilePath) -> None:
    content = rendered(figure, plot_format(path))
    with whole_file(path, binary=True) as file:
        file.write(content)


def rendered(figure: Figure, kind: str) -> bytes:
    with styled():
        figure.savefig(content := BytesIO(), format=kind, dpi=200, metadata=_UNDATED[kind])
    return content.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # SVG keeps text, for the viewer's own fonts.
        yield
