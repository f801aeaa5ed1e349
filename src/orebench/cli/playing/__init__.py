"""`orebench play`. The page keeps time and reads the controls; this side steps the world and records it."""
