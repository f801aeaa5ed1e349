"""Parts to build agents from, and the bundled entries. They know nothing of any domain."""
