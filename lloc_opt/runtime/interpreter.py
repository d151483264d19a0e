"""Run a kernel's own source as plain Python, with the results of its machine code.

numpy's scalars would not give them: they keep narrow types narrow, and add booleans as `or`. So a kernel gets
its arrays as memoryviews, whose entries are Python's numbers. Those never overflow, a memoryview refuses one
that does not fit, and they are several times faster too.
"""

import ast
import math
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.views import arrays_in, attribute, part, unviewed, viewed

_NUMPY = SimpleNamespace(
    **{name: getattr(np, name) for name in ("inf", "pi", "bool_", "float32", "float64")},
    **{f"{sign}int{bits}": getattr(np, f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: attribute(np, name) for name in ("empty", "zeros", "ones", "full", "arange")},
    # numba calls the C library, as `math` does. numpy has routines of its own, which round differently.
    **{name: getattr(math, name) for name in ("log", "exp", "sqrt", "copysign")},
    floor=lambda number: number // 1.0 if math.isfinite(number) else number,
    rint=lambda number: round(number, 0),
)

# Machine code has more of numpy, and goes on with an infinity where Python raises.
_LEFT_TO_MACHINE_CODE = TimeoutError, ArithmeticError, ValueError, TypeError, AttributeError, RuntimeError

# When the call under way is to be given up.
_deadline = [math.inf]


class GivenUp(Exception):
    """The call needs machine code. Its arguments are as they were before it."""


def translated(function: Any, lines: list[str], names: dict[str, Any]) -> Callable[..., Any]:
    """The function, for arguments that are `viewed`, from the lines of its file and its globals."""
    code = function.__code__
    first, last = code.co_firstlineno, max(end or 0 for _, end, _, _ in code.co_positions())
    try:
        module = ast.parse("\n" * (first - 1) + "".join(lines[first - 1 : last]))
        definition: Any = module.body[0]
    except (SyntaxError, IndexError):
        raise GivenUp("its source is not at the top level of a file") from None
    definition.decorator_list, definition.returns = [], None
    for argument in definition.args.args:
        argument.annotation = None
    _Translator(names).visit(module)
    scope = function.__globals__ | {
        name: _NUMPY if value is np else viewed(value) for name, value in names.items()
    }
    scope.update(_part=part, _index=np.s_, _attribute=attribute, _now=time.monotonic, _deadline=_deadline)
    exec(compile(ast.fix_missing_locations(module), code.co_filename, "exec"), scope)
    return scope[definition.name]


def interpret(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Call a `translated` function, in one thread at a time. No other may write to its arrays meanwhile."""
    saved = [(array, array.copy()) for array in arrays_in(arguments) if array.flags.writeable]
    _deadline[0] = time.monotonic() + seconds
    try:
        return unviewed(function(*viewed(arguments)))
    except _LEFT_TO_MACHINE_CODE as error:
        if str(error).startswith("memoryview: invalid value"):
            raise SolverError(f"an integer overflows in {function.__name__}") from error
        for array, before in saved:
            array[...] = before
        raise GivenUp(f"{function.__name__}: {error!r}") from error


@cache
def _template(source: str) -> Callable[..., Any]:
    """Makes the tree of this source, with the given nodes in place of the names that are passed."""

    def filled(node: Any, **nodes: Any) -> Any:
        if isinstance(node, list):
            return [filled(child, **nodes) for child in node]
        if isinstance(node, ast.Name) and node.id in nodes:
            return nodes[node.id]
        if isinstance(node, ast.AST):
            return type(node)(**{name: filled(child, **nodes) for name, child in ast.iter_fields(node)})
        return node

    statement = ast.parse(source).body[0]
    return partial(filled, statement.value if isinstance(statement, ast.Expr) else statement)


class _Translator(ast.NodeTransformer):
    def __init__(self, names: dict[str, Any]) -> None:
        self._names, self._num_temporaries = names, 0
        self._may_be_arrays: set[ast.AST] = set()

    def visit_Assign(self, node: ast.Assign) -> Any:
        self._may_be_arrays.update(_members(node.value))
        return self.generic_visit(node)

    def visit_For(self, node: ast.For | ast.While) -> Any:
        """An innermost `for` is no longer than an array, so only the other loops watch the time."""
        is_outer = any(isinstance(inner, ast.For | ast.While) for inner in node.body)
        self.generic_visit(node)
        if is_outer or isinstance(node, ast.While):
            node.body.insert(0, _template("if _now() > _deadline[0]: raise TimeoutError")())
        return node

    visit_While = visit_For

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        """A memoryview gives no row of a matrix by itself."""
        indices = list(_members(node.slice))
        has_slice = any(isinstance(index, ast.Slice) for index in indices)
        may_be_row = has_slice if len(indices) > 1 else node in self._may_be_arrays and not has_slice
        self.generic_visit(node)
        if not (may_be_row and isinstance(node.ctx, ast.Load)):
            return node
        return _template("_part(A, _index[I])" if has_slice else "_part(A, I)")(A=node.value, I=node.slice)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr in ("dtype", "size", "reshape", "copy") and isinstance(node.ctx, ast.Load):
            return _template("_attribute(A, N)")(A=node.value, N=ast.Constant(node.attr))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        """numba multiplies a small power out, which rounds otherwise than `pow`."""
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and (power := ast.unparse(node.right)) in ("2", "3"):
            x = self._temporary()
            return _template(f"({x} := X)" + f" * {x}" * (int(power) - 1))(X=node.left)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        called = getattr(np, name[3:], None) if name.startswith("np.") else self._names.get(name)
        is_cast = isinstance(called, type) and issubclass(called, np.integer | np.float64)
        if name == "len" or (name in self._names and not is_cast):
            self._may_be_arrays.update(node.args)
        self.generic_visit(node)
        if is_cast and called:
            if issubclass(called, np.unsignedinteger):  # It only spares machine code a test of the sign.
                return node.args[0]
            return _template("float(X)" if called is np.float64 else "int(X)")(X=node.args[0])
        if name in ("min", "max") and len(node.args) == 2:  # A call would take most of a loop's time.
            x, y, beats = self._temporary(), self._temporary(), ">" if name == "min" else "<"
            return _template(f"{y} if ({x} := X) {beats} ({y} := Y) else {x}")(X=node.args[0], Y=node.args[1])
        return node

    def _temporary(self) -> str:
        self._num_temporaries += 1
        return f"_{self._num_temporaries}"


def _members(node: ast.expr) -> Iterator[ast.expr]:
    return iter(node.elts if isinstance(node, ast.Tuple) else [node])
