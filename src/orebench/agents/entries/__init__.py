"""The bundled entries, one folder each: `builtin:NAME`."""
