"""Finds the syntax behind live functions, constants and calls, and compiles it again, rewritten."""

import __future__

import ast
import copy
import functools
import itertools
import linecache
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .rewrite import MARK, Exact, Numerical
from .tape import Unsupported


class Source:
    """The text of one file or notebook cell."""

    def __init__(self, filename: str, text: str) -> None:
        self.filename = filename
        self.lines = text.split("\n")
        self.tree = ast.parse(text)
        self._definitions: dict[str, list[CodeType]] = {}

    def compile(self, node: ast.stmt | ast.expr, rewriter: ast.NodeTransformer | None) -> CodeType:
        node = copy.deepcopy(node)
        tree = ast.Expression(node) if isinstance(node, ast.expr) else ast.Module([node], [])
        tree = ast.fix_missing_locations(rewriter.visit(tree) if rewriter else tree)
        mode = "eval" if isinstance(node, ast.expr) else "exec"
        return compile(tree, self.filename, mode, __future__.annotations.compiler_flag, dont_inherit=True)

    def exact(self, node: ast.stmt | ast.expr) -> CodeType:
        return self.compile(node, Exact(self.lines))

    def statement_at(self, line: int) -> ast.stmt | None:
        return next((node for node in self.tree.body if line <= (node.end_lineno or 0)), None)

    def definitions(self, name: str) -> list[CodeType]:
        """The top-level assignments and loops that bind `name` or fill it in."""
        if name not in self._definitions:
            kinds = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For)
            found = [node for node in self.tree.body if isinstance(node, kinds) and name in _stored(node)]
            self._definitions[name] = [self.exact(node) for node in found]
        return self._definitions[name]


def _stored(statement: ast.stmt) -> Iterator[str]:
    node: Any
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Subscript):
                node = node.value
            yield getattr(node, "id", "")


parse = functools.cache(Source)


def source_of(filename: str) -> Source:
    return parse(filename, "".join(linecache.getlines(filename)))


def _namesakes(module: CodeType, code: CodeType) -> Iterator[CodeType]:
    for inner in module.co_consts:
        if isinstance(inner, CodeType):
            alike = (inner.co_name, inner.co_firstlineno) == (code.co_name, code.co_firstlineno)
            if alike and MARK not in inner.co_varnames:
                yield inner
            yield from _namesakes(inner, code)


def _rank(code: CodeType, source: Source, statement: ast.stmt) -> int:
    """Which of the functions with this name on this line it is. Only lambdas can have namesakes."""
    if code.co_name != "<lambda>":
        return 0
    places = [list(each.co_positions()) for each in _namesakes(source.compile(statement, None), code)]
    return places.index(list(code.co_positions()))


@functools.cache
def _rewritten(code: CodeType, filename: str, numerical: bool) -> tuple[CodeType, dict[str, CodeType]]:
    source = source_of(filename)
    statement = source.statement_at(code.co_firstlineno)
    rewriter = Numerical(code.co_name) if numerical else Exact(source.lines)
    found = list(_namesakes(source.compile(statement, rewriter), code)) if statement else []
    if statement is None or not found:
        raise Unsupported(
            f"the source of {code.co_name} cannot be read; put the claim in a file or a notebook cell"
        )
    twin = found[_rank(code, source, statement)]
    defaults = {}
    for node in ast.walk(statement):
        if isinstance(node, (ast.FunctionDef, ast.Lambda)) and _spans(node, twin):
            given = node.args
            named = itertools.chain(
                zip(reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False),
                zip(given.kwonlyargs, given.kw_defaults, strict=True),
            )
            defaults = {parameter.arg: source.exact(value) for parameter, value in named if value}
    return twin, defaults


def _spans(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return (getattr(node, "name", "<lambda>"), first) == (code.co_name, code.co_firstlineno)


def rewritten(code: CodeType, numerical: bool = False) -> tuple[CodeType, dict[str, CodeType]]:
    """A function's code rewritten, and the code of each of its default values."""
    return _rewritten(code, code.co_filename, numerical)  # equal code may come from two files


def argument_code(frame: FrameType, keyword: str) -> CodeType | None:
    """The expression given as `keyword=` in the call that `frame` is making, rewritten."""
    _, line, _, column = next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    source = source_of(frame.f_code.co_filename)
    statement = source.statement_at(line or 0)
    for node in ast.walk(statement) if statement else ():
        if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == (line, column):
            return next((source.exact(given.value) for given in node.keywords if given.arg == keyword), None)
    return None
