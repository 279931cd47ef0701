"""A hash of the code and data that a plugin's function depends on, so edits recompute only it."""

import ast
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DATA_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".yaml", ".yml", ".toml", ".xlsx", ".parquet"),
    *(".npy", ".npz", ".pkl", ".abc", ".krn", ".musicxml", ".mxl", ".xml", ".mid"),
)
_WRITERS = ("write_text", "write_bytes", "to_csv", "save", "savetxt", "savefig", "basicConfig")
_WRITING_MODES = ("w", "a", "wb", "ab", "wt", "at", "w+", "a+")


class Definitions:
    """The top-level statements of a module. Comments and layout play no part."""

    def __init__(self, module: ast.Module, path: Path) -> None:
        self._statements = [(statement, _bound(statement)) for statement in module.body]
        self._path = path

    def hash_of(self, name: str) -> str:
        """A hash of the name's definition, all that it uses, and statements with side effects."""
        names = {name}
        while True:
            used = [s for s, bound in self._statements if bound is None or bound & names]
            mentioned = {n.id for s in used for n in ast.walk(s) if isinstance(n, ast.Name)}
            if mentioned <= names:
                break
            names |= mentioned
        return _hash(used, self._path)


def hash_of_file(source: bytes, path: Path) -> str:
    """A hash of a whole module and all that it depends on."""
    return _hash(_parsed(source), path)


def _hash(statements: list[ast.stmt], path: Path) -> str:
    neighbours: dict[Path, bytes] = {}
    _add_imported(statements, path.parent, neighbours)
    neighbours.pop(path, None)
    digest = hashlib.sha256("\n".join(map(ast.unparse, statements)).encode())
    for source in neighbours.values():
        digest.update(source)
    for code in (statements, *map(_parsed, neighbours.values())):
        for data in _named_files(code, path.parent):
            with suppress(OSError), data.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def _parsed(source: bytes) -> list[ast.stmt]:
    """The statements; none for faulty code, which is reported with its line when it is run."""
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


def _named_files(statements: list[ast.stmt], folder: Path) -> Iterator[Path]:
    """The data files that strings name, from `folder` or the working directory.

    Those that the code writes to are left out, since a log changes with every piece.
    """
    nodes = [node for statement in statements for node in ast.walk(statement)]
    written = {node for call in filter(_writes, nodes) for node in ast.walk(call)}
    names = {node.id for node in written if isinstance(node, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and names & (_bound(node) or set()):
            written.update(ast.walk(node))
    for node in nodes:
        name = node.value if isinstance(node, ast.Constant) and node not in written else None
        if isinstance(name, str) and name.lower().endswith(_DATA_SUFFIXES):
            yield from islice(filter(os.path.isfile, (folder / name, Path(name))), 1)


def _writes(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
    modes = [each.value for each in arguments if isinstance(each, ast.Constant)]
    return name in _WRITERS or (name == "open" and any(mode in _WRITING_MODES for mode in modes))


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
                _add_imported(_parsed(sources[path]), folder, sources)


def _imported(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from [node.module] if node.module else []
            yield from (f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)
