"""A back end for PyTorch's AutoParallel, in place of its call to CBC.

>>> with AutoParallel(model, input_fn, mesh) as autop:
...     shardlens.autoparallel.attach(autop)
...     placement = autop.optimize_placement()

This imports neither PyTorch nor PuLP: it reads the objects that it is given.
"""

from ._backend import Backend, NoPlanError, attach
from ._program import UnsupportedConstraintError

__all__ = ["Backend", "NoPlanError", "UnsupportedConstraintError", "attach"]
