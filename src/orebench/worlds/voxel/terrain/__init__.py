"""The endless world of blocks: how it is made, kept, changed and lit."""
