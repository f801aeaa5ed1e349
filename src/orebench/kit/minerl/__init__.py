"""Runs code that was written for MineRL. docs/minerl.md is its manual.

`standins/` is not a package. Its modules are importable only where `setting.variables` put it on the path.
"""
