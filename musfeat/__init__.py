"""From a folder of music to a classification result. `__init__.pyi` lists the public names."""

import os
from importlib import import_module

__version__ = "0.2.0"

_STEPS = ("musfeat.pipeline", "musfeat.tables")


def _lazy() -> tuple:
    # Each name is imported when first used: Orange alone takes longer than most commands.
    # The loader waits too, since the command line and the workers never need it.
    import lazy_loader

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if os.path.isfile(f"{__path__[0]}/{name}.py"):  # noqa: PTH113
        return import_module(f"{__name__}.{name}")
    get, _, names = _lazy()
    value = names if name == "__all__" else get(name)
    if hasattr(value, "__code__") and value.__module__.startswith(_STEPS):
        from musfeat.pipeline.calling import public

        value = public(value)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return _lazy()[1]()
