"""The folder that keeps the finished parts. Each is a zip file, whose checksums show any damage."""

import hashlib
import json
import os
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from lloc_opt.formats.output import require_writable, whole_file
from lloc_opt.formats.text import FilePath
from lloc_opt.parts.pieces import Finished, Leaf, Lines, Part, Start
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError, OutputError

FORMAT, VERSION = "lloc-opt parts", 1

_ABOUT = "about.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, RuntimeError)


class Damaged(OutputError):
    pass


def claim_folder(path: FilePath, instance: Instance, order: Ints | None) -> Path:
    """Make the folder, or make sure that it is one for this very problem. Nothing in it is changed."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"parts must be the path of a folder, not {path!r}")
    folder, amounts = Path(path), instance.as_given.amounts.tolist()
    problem = repr([amounts, None if order is None else order.tolist()]).encode()
    digest = hashlib.sha256(instance.rows.astype("<i8").tobytes() + problem).hexdigest()
    about = {"format": FORMAT, "version": VERSION, "digest": digest}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        is_new = not any(not entry.name.startswith(".") for entry in folder.iterdir())
        found = about if is_new else json.loads((folder / _ABOUT).read_bytes())
    except FileNotFoundError:
        raise InputError(f"{folder} holds other files; give a new or empty folder for the parts") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot use it as a folder for the parts: {error.strerror}") from None
    except ValueError:
        found = None
    if not isinstance(found, dict) or (found.get("format"), found.get("version")) != (FORMAT, VERSION):
        raise InputError(f"{folder / _ABOUT} is damaged, or is from a later release or another program")
    if found != about:
        raise InputError(f"{folder} holds the parts for other rows, weights or order; give another folder")
    require_writable(folder / _ABOUT)
    if is_new:
        with whole_file(folder / _ABOUT) as file:
            json.dump(about, file)
    return folder


class PartFiles:
    """The files of one connected group of items, which `key` names."""

    def __init__(self, folder: Path, key: str) -> None:
        self._folder, self._key = folder, key

    def keep(self, finished: Finished) -> None:
        part, lines, starts = finished
        for leaf, start in zip(part.leaves, starts, strict=True):
            if start.warm:
                with whole_file(self._path(leaf.name, "npz"), binary=True) as file:
                    np.savez(file, allow_pickle=False, **start.warm)
        with whole_file(self._path(part.name), binary=True) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr("part.json", self._described(part))
            for name, text in zip(Lines._fields, lines, strict=True):
                archive.writestr(f"{name}.jsonl", text)
            for leaf, start in zip(part.leaves, starts, strict=True):
                archive.writestr(
                    f"{leaf.name}.json", json.dumps(start.literals.tolist()), zipfile.ZIP_DEFLATED
                )
        with suppress(OSError):
            self._path(part.name, "npz").unlink(missing_ok=True)

    def part(self, name: str) -> Part | None:
        """Reads all of the file. One that is `Damaged` is renamed, so that it is met only once."""
        if not (path := self._path(name)).exists():
            return None
        with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
            fields = json.loads(archive.read("part.json"))
            members = {f"{each}.jsonl" for each in Lines._fields}
            members |= {"part.json", *(f"{leaf['name']}.json" for leaf in fields["leaves"])}
            is_whole = set(archive.namelist()) == members and not archive.testzip()
            if is_whole and (fields.pop("key"), fields["name"]) == (self._key, name):
                return Part(**fields | {"leaves": [Leaf(**leaf) for leaf in fields["leaves"]]})
        with suppress(OSError):
            path.replace(path.with_suffix(".damaged"))
        raise Damaged(path.name)

    def lines(self, part: Part) -> Lines:
        return Lines(*self._members(part, [f"{name}.jsonl" for name in Lines._fields]))

    def start(self, leaf: Leaf, parent: Part) -> Start:
        literals, warm = json.loads(*self._members(parent, [f"{leaf.name}.json"])), None
        with suppress(*_DAMAGE), zipfile.ZipFile(path := self._path(leaf.name, "npz")) as archive:
            if not archive.testzip():
                with np.load(path) as arrays:
                    warm = dict(arrays)
        return Start(np.array(literals, np.int64), warm)

    def _members(self, part: Part, names: list[str]) -> list[bytes]:
        with suppress(*_DAMAGE), zipfile.ZipFile(self._path(part.name)) as archive:
            if json.loads(archive.read("part.json")) == json.loads(self._described(part)):
                return [archive.read(name) for name in names]
        raise Damaged(f"{self._path(part.name)} was changed during the run; run the command again")

    def _described(self, part: Part) -> str:
        fields: dict[str, Any] = part._asdict() | {"leaves": [leaf._asdict() for leaf in part.leaves]}
        return json.dumps({"key": self._key} | fields)

    def _path(self, name: str, ending: str = "zip") -> Path:
        return self._folder / f"{self._key}-{name}.{ending}"
