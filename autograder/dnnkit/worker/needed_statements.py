"""Which top-level statements the answers may depend on."""

import ast
from collections.abc import Collection, Sequence
from functools import cached_property

from dnnkit.common import syntax

_DECLARATIONS = (ast.Import, ast.ImportFrom, *syntax.DEFINITIONS)


class StatementAnalysis:
    """Tells set-up code, such as filling a table, from a student's own trials and plots."""

    def __init__(self, statements: Sequence[ast.stmt], answer_names: Collection[str]) -> None:
        self._statements = statements
        self._answer_names = answer_names

    @cached_property
    def needed_names(self) -> set[str]:
        """The answers' names, and all that they depend on."""
        return syntax.find_reachable_names(self._answer_names, self._graph)

    def is_needed(self, statement: ast.stmt) -> bool:
        """Return whether `statement` declares something, or may change what an answer reads."""
        if isinstance(statement, _DECLARATIONS) or _is_constant(statement):
            return True
        is_loop = isinstance(statement, ast.For | ast.While)
        if not is_loop and self.needed_names.intersection(syntax.find_bound_names(statement)):
            return True
        used_names = syntax.find_reachable_names(syntax.find_used_names(statement), self._graph)
        called = [d for d in self._definitions if d.name in used_names]
        return any(_find_modified_names(node) & self._variables for node in (statement, *called))

    @cached_property
    def _graph(self) -> dict[str, set[str]]:
        return syntax.build_dependency_graph(self._statements)

    @cached_property
    def _definitions(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
        return [each for each in self._statements if isinstance(each, syntax.DEFINITIONS)]

    @cached_property
    def _variables(self) -> set[str]:
        """The needed names that hold data."""
        names: set[str] = set()
        for statement in self._statements:
            if isinstance(statement, syntax.DEFINITIONS):
                declared = (n.names for n in ast.walk(statement) if isinstance(n, ast.Global))
                names.update(*declared)
            elif not isinstance(statement, _DECLARATIONS):
                names.update(syntax.find_bound_names(statement))
        return names & self.needed_names


def _is_constant(statement: ast.stmt) -> bool:
    """Return whether `statement` is a docstring, or assigns a number or a string."""
    return isinstance(getattr(statement, "value", None), ast.Constant)


def _find_modified_names(node: ast.AST) -> set[str]:
    """Return the names that `node` declares global, stores into, calls a method of or passes on."""
    names: set[str] = set()
    for part in ast.walk(node):
        operands: list[ast.expr] = []
        if isinstance(part, ast.Global):
            names.update(part.names)
        elif isinstance(part, ast.AugAssign):
            operands = [part.target]
        elif isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store):
            operands = [part.value]
        elif isinstance(part, ast.Call):
            operands = [*part.args, *([part.func.value] if hasattr(part.func, "value") else [])]
        names.update(operand.id for operand in operands if isinstance(operand, ast.Name))
    return names
