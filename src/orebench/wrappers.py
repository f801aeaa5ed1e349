"""`orebench.kit.wrappers` under a shorter name, for use outside a competition too."""

from orebench.kit.wrappers import *  # noqa: F403
from orebench.kit.wrappers import __all__ as __all__
