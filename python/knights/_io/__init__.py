"""Text and pictures, on plain data: a `Layout`, a `Walk`, an `Attempt` or an array.

Most programs neither read nor draw. So `Board` and `Tour` import this package, and each module of
it that `__init__.pyi` lists is loaded when it is first named.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
