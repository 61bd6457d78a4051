"""Finding the definition of a function, in a file, a notebook's cell, or the text that came with it to a worker."""

import ast
import linecache
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType
from weakref import WeakKeyDictionary

Definition = ast.FunctionDef | ast.Lambda
_LITERAL_MAKERS = {"array", "asarray", "diag", "eye", "float", "full", "identity", "ones", "zeros", "arange", "dict"}
_texts: WeakKeyDictionary[CodeType, str] = WeakKeyDictionary()


def text_of(code: CodeType) -> str:
    """The text of its file, as it was when first asked for. Empty if there is none."""
    if code not in _texts:
        linecache.checkcache(code.co_filename)
        _texts[code] = _shared("".join(linecache.getlines(code.co_filename)))
    return _texts[code]


@lru_cache(64)
def _shared(text: str) -> str:
    return text


def packed(code: CodeType) -> tuple[object, tuple[bytes, str]]:
    """How to pickle code with its source, which a worker may not have."""
    return _unpacked, (marshal.dumps(code), text_of(code))


def _unpacked(data: bytes, text: str) -> CodeType:
    code: CodeType = marshal.loads(data)
    for inner in _nested(code):
        _texts[inner] = text
    return code


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@dataclass(frozen=True)
class File:
    text: str

    @cached_property
    def lines(self) -> list[bytes]:
        return [line.encode() for line in self.text.split("\n")]

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        try:
            with warnings.catch_warnings(action="ignore"):
                return list(ast.walk(ast.parse(self.text)))
        except (SyntaxError, ValueError):
            return []

    @cached_property
    def definitions(self) -> dict[tuple[str, int], list[Definition]]:
        """By name and first line."""
        found: dict[tuple[str, int], list[Definition]] = {}
        for node in self._nodes:
            if isinstance(node, ast.FunctionDef):
                found.setdefault((node.name, min(part.lineno for part in (node, *node.decorator_list))), []).append(
                    node
                )
            elif isinstance(node, ast.Lambda):
                found.setdefault(("<lambda>", node.lineno), []).append(node)
        return found

    @cached_property
    def computed_names(self) -> set[str]:
        """Those that are assigned more than literals. Such a float is not taken for typed, however round it is."""
        return {
            name.id
            for node in self._nodes
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign)
            and node.value is not None
            and (isinstance(node, ast.AugAssign) or _computes(node.value))
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
            for name in ast.walk(target)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }


def last_name(node: ast.AST) -> str:
    """Of `a.b.c` or of `c`. Empty for any other node."""
    return getattr(node, "attr", getattr(node, "id", ""))


def called(node: ast.AST) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def _computes(expression: ast.expr) -> bool:
    return any(
        isinstance(node, ast.BinOp) or (isinstance(node, ast.Call) and called(node) not in _LITERAL_MAKERS)
        for node in ast.walk(expression)
    )


_file = lru_cache(64)(File)


def find(code: CodeType) -> tuple[File, Definition] | None:
    """None if there is no source, or if it has been edited since the function was compiled."""
    file = _file(text_of(code))
    candidates = file.definitions.get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:  # lambdas on one line
        candidates = [max(candidates, key=lambda node: _fit(code, node))]
    return (file, candidates[0]) if candidates and _is_current(code, candidates[0]) else None


def _fit(code: CodeType, node: Definition) -> tuple[int, int]:
    """How many of the code's steps lie in this lambda's body. Of two that hold them all, the inner starts later."""
    body = node.body
    assert isinstance(body, ast.expr)
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [((a, c), (b, d)) for a, b, c, d in code.co_positions() if None not in (a, b, c, d)]
    return sum(start <= first < last <= end for first, last in spans), node.col_offset  # type: ignore[operator]


def _is_current(code: CodeType, node: Definition) -> bool:
    """Whether the definition compiles to no number or name that the code lacks. pytest's own asserts add some."""
    plain = ast.Module([node if isinstance(node, ast.FunctionDef) else ast.copy_location(ast.Expr(node), node)], [])
    try:
        compiled = compile(plain, "", "exec")
    except SyntaxError:  # it has a `nonlocal`, which needs its surroundings
        return True
    own = [inner for inner in compiled.co_consts if isinstance(inner, CodeType) and inner.co_name == code.co_name]
    has_asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))  # pytest keeps 1 / 3 from being folded
    return _contents(own[-1], has_asserts) <= _contents(code, has_asserts)


def _contents(code: CodeType, names_only: bool) -> set[object]:
    parts = list(_nested(code))
    names = (name for part in parts for name in (*part.co_names, *part.co_varnames, *part.co_freevars))
    constants = (
        value for part in parts for value in part.co_consts if isinstance(value, int | float) and value == value
    )
    return {*(name for name in names if "__" not in name), *(() if names_only else constants)}
