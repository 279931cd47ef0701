"""From a folder of music to a classification result. `__init__.pyi` lists the public names."""

import lazy_loader

__version__ = "0.1.0"

# Each name is imported when first used: Orange alone takes longer than most commands.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
