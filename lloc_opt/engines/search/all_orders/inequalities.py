"""Inequalities that any three, four or five distinct items obey in a placement without ties.

`ab<ac` is worth 1 where b is nearer to a than c is, `abc` where b lies between a and c, `~abc` where it does
not, and `a<b` where a is left of b. A test takes each right side again from an enumeration of all cells.
"""

import math
import re
from itertools import permutations
from typing import NamedTuple

# Every way in which three items can lie: each may be the middle one, and nearer to either end.
_TRIPLES = list(permutations((0, 1, 3)))


class Term(NamedTuple):
    """The roles are `(anchor, near, far)`, `(middle, end, end)` or `(left, right)`."""

    coefficient: int
    kind: str
    roles: tuple[int, ...]

    def holds(self, x: dict[int, int]) -> bool:
        first, second, last = x[self.roles[0]], x[self.roles[1]], x[self.roles[-1]]
        if self.kind in ("nearer", "left"):
            return abs(first - second) < abs(first - last) if self.kind == "nearer" else first < second
        return ((first - second) * (first - last) < 0) == (self.kind == "between")


class Inequality(NamedTuple):
    terms: list[Term]
    side: int

    @property
    def size(self) -> int:
        return 1 + max(max(term.roles) for term in self.terms)

    @property
    def norm(self) -> float:
        return math.hypot(*(term.coefficient for term in self.terms))

    def limit(self, role: int) -> int:
        """What the terms up to this role must stay under, given the least that each later triple adds."""
        later = [term for term in self.terms if max(term.roles) > role and term.kind != "left"]
        limit = self.side
        for triple in {frozenset(term.roles) for term in later}:
            own = [term for term in later if set(term.roles) == triple]
            placements = (dict(zip(triple, x, strict=True)) for x in _TRIPLES)
            limit -= min(sum(term.coefficient for term in own if term.holds(x)) for x in placements)
        return limit


def parsed(text: str) -> Inequality:
    terms, (left, side) = [], text.split(" >= ")
    for coefficient, name in re.findall(r"(\d*)([~a-f<]+)", left):
        roles = [ord(letter) - ord("a") for letter in name if letter.isalpha()]
        if len(roles) == 3:
            kind, roles = "outside" if "~" in name else "between", [roles[1], roles[0], roles[2]]
        else:
            kind, roles = ("left", roles) if len(roles) == 2 else ("nearer", [roles[0], roles[1], roles[3]])
        terms.append(Term(int(coefficient or 1), kind, tuple(roles)))
    return Inequality(terms, int(side))


BASIC = [
    # Of three items exactly one is in the middle, and it is nearer to each end than the other end is.
    parsed("bac + abc + acb >= 1"),
    parsed("~bac + ~abc + ~acb >= 2"),
    parsed("ab<ac + ~abc >= 1"),
    # The order says which is in the middle.
    parsed("a<b + b<c + abc >= 1"),
    parsed("b<a + ~abc + b<c >= 1"),
    # An anchor ranks the others without a cycle.
    parsed("ab<ac + ac<ad + ad<ab >= 1"),
    # If b is nearer to a than c is, it is also nearer than c to whatever lies between a and b.
    parsed("ac<ab + ~adb + db<dc >= 1"),
    # Of the three pairs of b, c and d, none or two lie across a.
    parsed("~bac + bad + cad >= 1"),
    parsed("~bac + ~bad + ~cad >= 1"),
]

# Facets of the convex hull of all placements of four and of five items. Each was found as a face that
# cuts off LP points of noisy data. Searching for them is far faster than projecting onto the hull.
_FACETS = """
acb + ~abc + 2ab<ac + bdc + ~abd + ~acd + 2ac<ad >= 4
~acb + 2bc<ba + ~cad + ~cbd + ~adb + 2da<dc >= 4
acb + ~abc + 2cb<ca + abd + acd + bdc + 2da<db + 2db<dc >= 4
2~bac + 2ba<bc + cbd + acd + ~cad + ~bcd + ~adb + 2bd<ba + 2da<dc + 2dc<db >= 7
3~bac + 2ba<bc + 2ca<cb + 2bdc + ~bad + ~cad + 2bc<bd + 2cb<cd >= 7
2~acb + 2ac<ab + 2bc<ba + adb + adc + bdc + 2ab<ad + 2ba<bd + 2db<dc >= 6
2acb + 2ab<ac + 2ba<bc + cbd + ~bcd + ~adb + ~adc + 2bd<ba + 2dc<db >= 6
~abc + 2cb<ca + bcd + adc + ~bad + 2ca<cd + 2cd<cb >= 4
acb + 2ab<ac + 2ba<bc + bcd + ~acd + 2ad<ab + 2cb<cd + 2dc<da >= 5
2acb + 2ab<ac + 2ba<bc + cad + cbd + adb + ~acd + ~bcd + 2dc<da + 2dc<db >= 6
acb + ~bac + 2ba<bc + 2ca<cb + abd + bdc + ~bcd + 2bc<bd + 2cb<cd + 2cd<ca >= 6
2acb + 2ab<ac + 2ba<bc + adc + bdc + 2~bcd + ~adb + 2ac<ad + 2ad<ab + 2bc<bd >= 7
acb + ~abc + 2ab<ac + bcd + adc + ~bad + 2ca<cd + ace + ~bce + 2ce<cb + 2dc<de >= 5
acb + 2ca<cb + cbd + adb + ~adc + ~bdc + 2ad<ac + 2db<da + ~ace + ~bde + ~ced + 2bc<be + 2ce<cd >= 7
2~acb + 2ac<ab + bcd + ~acd + 2ac<ad + cbe + ace + ~bed + ~ced + 2ae<ac >= 6
2acb + 2ab<ac + bdc + ~acd + 2ac<ad + bec + ~dbe + ~ace + 2ac<ae >= 5
acb + 2ab<ac + 2~abd + ~acd + ~bdc + 2ac<ad + 2bd<bc + bde + aeb + ~cbe + ~aed + 2ae<ad + 2cb<ce >= 8
2~abc + 2ab<ac + bdc + ~cbd + ~adc + 2cb<cd + 2cd<ca + bce + bed + ~ade + ~bec + 2ad<ae + 2be<bc >= 8
~acb + 2bc<ba + ~adb + ~bdc + 2bd<bc + bce + ade + ~ace + ~cde >= 5
2~acb + 2bc<ba + ~abd + ~cbd + 2db<da + bce + bed + ~abe + ~ced + 2ab<ae + 2de<dc >= 7
acb + ~abc + 2ab<ac + ~cbd + ~adb + ~adc + 2ad<ac + ~abe + ~ace + ~bce + ~cde + ~bed + 2ac<ae >= 8
~acb + 2bc<ba + ~acd + 2dc<da + ~cbe + ~cde + ~bed + 2ea<ec >= 5
2~abc + 2cb<ca + ~cbd + ~adb + 2db<dc + bce + aeb + ~dae + ~bec + 2be<bc + 2da<de >= 7
2~abc + 2ab<ac + bcd + ~abd + ~bdc + 2bd<bc + ~bae + ~cbe + ~aed + ~bed + 2ae<ad + 2cb<ce >= 8
acb + ~bac + 2ba<bc + ~cad + ~abd + 2da<dc + 2db<da + cbe + ~dbe + ~ace + ~ade + ~ced + 2ec<ea >= 8
acb + 2ca<cb + adc + ~bdc + 2da<dc + 2db<da + dae + cbe + ~cae + ~dbe >= 5
~acb + 2ac<ab + ~cad + 2ad<ab + 2cb<cd + bce + ~ade + ~ced + 2ab<ae + 2ae<ac >= 6
2ac<ab + bdc + 2ab<ad + 2ad<ac + dce + ~dbe + ~aeb + ~aec + 2ae<ac >= 5
acb + ~abc + 2ab<ac + ~bad + ~cad + 2ba<bd + 2bd<bc + ~aeb + ~aec + ~bed + ~ced + 2ae<ab + 2be<bd >= 8
~acb + 2bc<ba + ~cad + ~cbd + ~adb + 2da<dc + ~aec + ~aed + ~bec + ~bed + 2be<bc + 2de<da >= 8
~abc + 2ab<ac + ~abd + ~bdc + 2ad<ac + cde + ~cbe + ~bed + 2ac<ae + 2ae<ad >= 6
abc + ~acb + 2bc<ba + cad + bcd + ~abd + 2ac<ad + 2bd<bc + bce + ade + ~dce + ~bde >= 6
acb + ~abc + 2ab<ac + 2cb<ca + ~cad + ~adb + 2ca<cd + 2cd<cb + dbe + ~abe + 2~ace + 2ac<ae >= 8
~abc + 2ab<ac + bcd + ~bad + dce + bec + bed + ~ade + 2ad<ae >= 4
acb + cbd + cae + bde + aed >= 1
~bac + 2ca<cb + adc + ~abd + ~cbd + 2cb<cd + 2db<da + bce + ade + ~ace + ~cde >= 6
~bac + ~bad + ~cad + bed + ced + ~aeb + ~aec >= 3
2~acb + 2bc<ba + ~adb + ~adc + 2~bdc + 2bd<bc + ~dbe + ~cde + ~aeb + ~aed + 2be<ba + 2cd<ce >= 9
acb + 2~bac + 2ba<bc + 2ca<cb + bdc + ~bcd + 2bc<bd + 2cb<cd + 2cd<ca + dbe + ace + bec >= 7
2~bac + 2ba<bc + ~adb + ~bdc + 2bd<ba + dce + bed + ~ade + ~bec + 2ad<ae + 2be<bc >= 7
acb + ~abc + 2cb<ca + cbd + ~abd + 2ab<ad + 2ac<ad + ~ace + ~bce + 2~aed + 2ec<ea + 2ed<eb + 2ed<ec >= 8
2acb + 2ab<ac + ~abd + ~acd + 2ac<ad + 2bd<bc + ~abe + ~dbe + ~ace + ~dce + 2ac<ae + 2ec<ed >= 8
"""
DEEP = [parsed(line) for line in _FACETS.strip().splitlines()]
