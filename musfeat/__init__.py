"""From a folder of music to a classification result. `__init__.pyi` lists the public names."""

__version__ = "0.2.0"


def _lazy() -> tuple:
    # Each name is imported when first used: Orange alone takes longer than most commands.
    # The loader waits too, since the command line and the workers never need it.
    import lazy_loader

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    get, _, names = _lazy()
    value = globals()[name] = names if name == "__all__" else get(name)
    return value


def __dir__() -> list[str]:
    return _lazy()[1]()
