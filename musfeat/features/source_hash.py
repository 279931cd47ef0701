"""A hash of the code that a plugin's function depends on, so that edits recompute only it."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Definitions:
    """The top-level statements of a module. Comments and layout play no part."""

    def __init__(self, module: ast.Module, path: Path) -> None:
        self._statements = [(statement, _bound(statement)) for statement in module.body]
        self._path = path

    def hash_of(self, name: str) -> str:
        """Of what binds the name, all that this refers to, and what may change anything."""
        names = {name}
        while True:
            used = [s for s, bound in self._statements if bound is None or bound & names]
            mentioned = {n.id for s in used for n in ast.walk(s) if isinstance(n, ast.Name)}
            if mentioned <= names:
                break
            names |= mentioned
        neighbours: dict[Path, bytes] = {}
        _add_imported(used, self._path.parent, neighbours)
        neighbours.pop(self._path, None)
        digest = hashlib.sha256("\n".join(map(ast.unparse, used)).encode())
        for source in neighbours.values():
            digest.update(source)
        return digest.hexdigest()[:12]


def _bound(statement: ast.stmt) -> set[str] | None:
    """The names that a statement binds, or None if it may do more than that."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        names = {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        return None if "*" in names else names
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return set()
    return None


def _add_imported(statements: list[ast.stmt], folder: Path, sources: dict[Path, bytes]) -> None:
    """Add the modules in `folder` that the statements import, and those that they import."""
    for name in _imported(statements):
        stem = folder.joinpath(*name.split("."))
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            if path not in sources and path.is_file():
                sources[path] = path.read_bytes()
                _add_imported(ast.parse(sources[path]).body, folder, sources)


def _imported(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from [node.module] if node.module else []
            yield from (f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)
