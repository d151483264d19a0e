"""Which column holds what, as the user says it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from lloc_opt.formats.cells import code_key, looks_missing, name_key
from lloc_opt.runtime.errors import InputError

CODES_ADVICE = "say what the answers mean with --first-closer CODE --second-closer CODE"
LAYOUTS = ("edges", "lolib", "matrix", "rankings", "ranks")  # Of a graph.
_OF_MANY = ("chosen", "ranked", "ranks")
QUESTIONS = ("answer", "winner", "odd", "central", "scores", *_OF_MANY)
AMOUNTS = ("weight", "count", "against", "out_of")

# By the number of items: an arc, a triplet or a quadruple with its sides exchanged.
OPPOSITE = {2: [1, 0], 3: [0, 2, 1], 4: [2, 3, 0, 1]}


@dataclass(frozen=True)
class Layout:
    """The options of `read`, with the question as one of QUESTIONS and its columns as `answers`.

    `declined` has the options that were given as "none". Columns `by` group the rows, and are no answer.
    """

    columns: Sequence[str] = ()
    question: str | None = None
    answers: Sequence[str] = ()
    first_closer: Any = None
    second_closer: Any = None
    index_from: int | None = None
    no_answer: Sequence[Any] = ()
    same: Sequence[Any] = ()
    weight: str | None = None
    count: str | None = None
    against: str | None = None
    out_of: str | None = None
    where: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    by: Sequence[str] = ()
    exact_labels: bool = False
    declined: frozenset[str] = frozenset()
    presumes_order: bool = False
    is_graph: bool = False

    @classmethod
    def of(cls, options: Mapping[str, Any], is_graph: bool = False) -> Self:
        if unknown := options.keys() - {*QUESTIONS, *(option.name for option in fields(cls))}:
            raise TypeError(f"unknown reading option {min(unknown)!r}")
        declined = frozenset(name for name in QUESTIONS + AMOUNTS if str(options.get(name)) == "none")
        given = {name: value for name, value in options.items() if value is not None and name not in declined}
        given |= {name: str(given[name]) for name in AMOUNTS if name in given}
        asked = [name for name in QUESTIONS if name in given]
        if asked[1:]:
            raise InputError(f"--{asked[1]} takes the place of --{asked[0]}; give one of them")
        if question := next(iter(asked), None):
            answers = given.pop(question)
            given["answers"] = _names(answers) if question in (*_OF_MANY, "scores") else [str(answers)]
        given["columns"] = _names(given.get("columns", ()))
        if question in ("ranked", "ranks") and len(given["columns"]) == 1:  # The answers are the choices too.
            given["columns"] += given["answers"]
        given |= {name: _one_or_many(given.get(name, ())) for name in ("no_answer", "same", "by")}
        given["where"] = {str(name): _one_or_many(values) for name, values in given.get("where", {}).items()}
        return cls(**given, question=question, declined=declined, is_graph=is_graph)

    @property
    def named(self) -> list[str]:
        """Every column in use, the items first."""
        amounts = (getattr(self, name) for name in AMOUNTS)
        return [*self.columns, *self.answers, *(name for name in amounts if name is not None), *self.where]

    @property
    def is_numbered(self) -> bool:
        return bool(self.columns) and all(name.isdecimal() and name[0] != "0" for name in self.columns)

    @property
    def has_many_choices(self) -> bool:
        return self.question in _OF_MANY

    @property
    def has_answer_column(self) -> bool:
        return not set(self.answers) <= set(self.columns)

    def is_no_answer(self, answer: Any) -> bool:
        return looks_missing(answer) or self.skips(answer)

    def skips(self, answer: Any) -> bool:
        return any(code_key(answer) == code_key(code) for code in self.no_answer)

    def is_same(self, answer: Any) -> bool:
        return any(code_key(answer) == code_key(code) for code in self.same)

    @property
    def can_be_same(self) -> bool:
        return self.question in ("answer", "winner") and not (self.is_graph or self.against or self.out_of)

    def require_consistent(self) -> None:
        if self.same and not self.can_be_same:
            raise InputError("--same is for comparisons with --answer or --winner, and no opposite count")
        if self.is_graph and self.question not in (None, "answer", "winner", "scores"):
            raise InputError(f"--{self.question} is for comparisons, not for a graph")
        if self.question == "scores" and not (self.is_graph and len(set(self.answers)) == 2):
            raise InputError("--scores is for a graph, and names two columns: one for each of --columns")
        if self.is_graph and self.weight and self.count:
            raise InputError("a graph takes --weight or --count, not both")
        if len(set(map(name_key, self.columns))) < min(len(self.columns), 3):
            raise InputError("--columns names one column twice")
        codes = [code_key(code) for code in (self.first_closer, self.second_closer) if code is not None]
        if codes and self.question != "answer":
            raise InputError("--first-closer and --second-closer need --answer, the column of the codes")
        if len(set(codes)) < len(codes) or any(map(self.is_same, [*codes, *self.no_answer])):
            raise InputError("--first-closer and --second-closer must differ, as must any code for --same")
        names_items = self.question not in (None, "answer", "scores")
        if self.index_from is not None and not (names_items and self.index_from in (0, 1)):
            raise InputError("--index-from is 0 or 1, for ranks, or for answers that name a choice")
        if self.against or self.out_of:
            if not self.count or (self.against and self.out_of):
                raise InputError("give --count with one of --against and --out-of")
            if self.question not in (None, "answer", "winner"):
                raise InputError(f"an answer to --{self.question} has no one opposite; give only --count")


def _names(columns: Any) -> list[str]:
    return columns.split(",") if isinstance(columns, str) else list(map(str, _one_or_many(columns)))


def _one_or_many(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
