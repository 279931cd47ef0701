"""The values of options as Python callers give them, turned into the plain forms of a request."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from musfeat.corpus.in_memory import InMemory
from musfeat.errors import UsageError, suggestion, wrong_kind
from musfeat.extraction.options import OPTIONS
from musfeat.features.selection import split_names
from musfeat.files import as_strings
from musfeat.progress import counted

RULES = ("label", "target", "group", "fold")

PlainRule = str | dict[str, str]
"""A rule's text, or the value for each piece by its id or path."""


def plain_option(name: str, value: Any, sources: Sequence[str], keys: Sequence[object]) -> Any:
    """The one form of a value that is compared and saved; None if it was not given.

    `keys` are the index of the Series or mapping that the sources came in, if they did.
    """
    if name not in OPTIONS:
        raise UsageError(f"no option {name}; {suggestion(name, OPTIONS)}")
    option = OPTIONS[name]
    if value is None:
        return None
    if name in RULES:
        return _rule(name, value, sources, keys)
    if name == "meta":
        rules = _named_rules(value)
        return {own: _rule(f"meta {own}", rule, sources, keys) for own, rule in rules.items()}
    if option.default == ():
        names = as_strings(value, name)
        return split_names(names) if name == "features" else tuple(dict.fromkeys(names))
    if option.default is False:
        if isinstance(value, str) or value not in (True, False):
            raise wrong_kind(name, value, "True or False")
        return bool(value)
    if option.number:
        if not isinstance(value, Integral if option.number is int else Real):
            raise wrong_kind(name, value, "a whole number" if option.number is int else "a number")
        return int(value) if isinstance(value, Integral) and option.number is int else float(value)
    if option.is_path and isinstance(value, os.PathLike):
        return os.fspath(value)
    if name in ("sentinel", "max_failures") and isinstance(value, Real):
        return str(value)
    if not isinstance(value, str):
        raise wrong_kind(name, value, "a path" if option.is_path else "text")
    if option.choices and value not in option.choices:
        raise UsageError(f"no {name} {value}; {suggestion(value, option.choices)}")
    return value


def _named_rules(meta: Any) -> dict[str, Any]:
    """From texts such as "work=field:OPR", from a mapping, or from the columns of a DataFrame."""
    if hasattr(meta, "keys"):
        pairs = [(str(name), rule) for name, rule in meta.items()]
    else:
        pairs = []
        for text in as_strings(meta, "meta"):
            name, _, rule = text.partition("=")
            if not rule or ":" in name:
                raise UsageError(f"--meta {text} is not NAME=RULE; write it as work=field:OPR")
            pairs.append((name, rule))
    rules: dict[str, Any] = {}
    for name, rule in pairs:
        if not (name := " ".join(name.split())) or name in rules:
            raise UsageError(f"each --meta needs a name of its own, and {name!r} is not one")
        rules[name] = rule
    return rules


def _rule(name: str, value: Any, sources: Sequence[str], keys: Sequence[object]) -> PlainRule:
    if isinstance(value, str):
        return value
    if (
        isinstance(value, bytes | set)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", 1) != 1
    ):
        raise wrong_kind(name, value, "a rule such as 'folder', a mapping or a Series")
    # A Series has items too, with its index as keys.
    pairs = list(value.items() if hasattr(value, "items") else enumerate(value))
    if not pairs:
        raise UsageError(f"{name} is empty; give a value for each piece")
    given = [key for key, _ in pairs]
    # Either Series may be a filtered part of the other's sheet.
    shares_index = set(given) <= set(keys) or set(keys) <= set(given)
    if keys and hasattr(value, "items") and shares_index and len(set(keys)) == len(keys):
        source_of = dict(zip(keys, sources, strict=True))
        pairs = [(source_of[key], own) for key, own in pairs if key in source_of]
    elif not isinstance(value, Mapping) and all(isinstance(key, Integral) for key in given):
        if len(pairs) != len(sources):
            raise UsageError(
                f"{name} has {len(pairs):,} values for {counted(len(sources), 'source')}; give one "
                "for each source, or a mapping or Series whose keys are the pieces' ids or paths"
            )
        pairs = [(source, own) for source, (_, own) in zip(sources, pairs, strict=True)]
    values: dict[str, str] = {}
    in_memory = {id(source.music): source for source in sources if isinstance(source, InMemory)}
    for key, own in ((in_memory.get(id(key), key), own) for key, own in pairs):
        piece, text = os.fspath(key) if isinstance(key, os.PathLike) else str(key), _text(own)
        if values.setdefault(piece, text) != text:
            raise UsageError(f"{name} makes {piece} both {values[piece]} and {text}; keep one")
    return values


def _text(value: object) -> str:
    """As a sheet would hold it. pandas makes 3.0 of 3 in a Series that has a missing value."""
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    return str(value).removesuffix(".0") if isinstance(value, Real) else str(value)
