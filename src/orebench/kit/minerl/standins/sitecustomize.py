"""Python imports this as it starts, which brings the shims to scripts and to child processes."""

from orebench.kit.minerl import shims

shims.install()
