"""Which names a piece of Python binds and uses."""

import ast
from collections.abc import Iterable, Iterator, Mapping

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


def find_bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that a statement binds, or whose items or attributes it sets."""
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            # An operand cannot bind, and a long expression would overflow the stack.
            if not isinstance(child, ast.BinOp):
                yield from find_bound_names(child)


def find_used_names(node: ast.AST, include_attributes: bool = True) -> set[str]:
    """Return the global names used, and attributes: `helpers.dense` may be the module's `dense`."""
    names = set()
    pending = [(node, frozenset[str]())]
    while pending:
        part, local_names = pending.pop()
        if isinstance(part, ast.Name) and part.id not in local_names:
            names.add(part.id)
        elif isinstance(part, ast.Attribute) and include_attributes:
            names.add(part.attr)
        elif isinstance(part, ast.alias):
            names.add(part.name)
        elif isinstance(part, ast.FunctionDef):
            inner_names = local_names | _find_local_names(part)
            pending += [(statement, inner_names) for statement in part.body]
            header = [part.args, *part.decorator_list, *filter(None, [part.returns])]
            pending += [(child, local_names) for child in header]
            continue
        pending += [(child, local_names) for child in ast.iter_child_nodes(part)]
    return names


def _find_local_names(function: ast.FunctionDef) -> set[str]:
    """Return its parameters and the names that its own scope assigns."""
    names = {part.arg for part in ast.walk(function.args) if isinstance(part, ast.arg)}
    global_names: set[str] = set()
    pending: list[ast.AST] = list(function.body)
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.Global):
            global_names.update(part.names)
        elif not isinstance(part, (*DEFINITIONS, ast.Lambda, ast.comprehension)):
            pending += ast.iter_child_nodes(part)
    return names - global_names


def build_dependency_graph(
    statements: Iterable[ast.stmt], include_attributes: bool = True
) -> dict[str, set[str]]:
    """Return, for each name that `statements` bind, the names that its statements use."""
    graph: dict[str, set[str]] = {}
    for statement in statements:
        # The names of one import do not depend on each other.
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        for node in ast.iter_child_nodes(statement) if is_import else [statement]:
            used_names = find_used_names(node, include_attributes)
            for name in find_bound_names(node):
                graph.setdefault(name, set()).update(used_names)
    return graph


def find_reachable_names(names: Iterable[str], graph: Mapping[str, Iterable[str]]) -> set[str]:
    """Return `names` and all that they depend on in `graph`, transitively."""
    reachable: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in reachable:
            reachable.add(name)
            pending.extend(graph.get(name, ()))
    return reachable


def index_definitions(statements: Iterable[ast.stmt]) -> dict[str, ast.stmt]:
    """Return the last definition of each function, class and `Class.method`, by that name."""
    definitions: dict[str, ast.stmt] = {}
    for statement in statements:
        if isinstance(statement, DEFINITIONS):
            definitions[statement.name] = statement
        if isinstance(statement, ast.ClassDef):
            methods = (node for node in statement.body if isinstance(node, FUNCTIONS))
            definitions |= {f"{statement.name}.{method.name}": method for method in methods}
    return definitions


def get_top_level_name(qualified_name: str) -> str:
    """Return `Class` for `Class.method`, and any other name as it is."""
    return qualified_name.partition(".")[0]


def normalize_tree(node: object) -> object:
    """Return the code's structure without layout, comments or docstrings, alike on every Python."""
    if isinstance(node, list):
        return [normalize_tree(item) for item in node if not is_docstring(item)]
    if isinstance(node, ast.AST):
        fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
        return [type(node).__name__, *([name, normalize_tree(value)] for name, value in fields)]
    return ascii(node)


def is_docstring(node: object) -> bool:
    """Return whether `node` is a statement made of one constant."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
