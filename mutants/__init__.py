"""Source bytes in, plants out. Internal: the public import name is `calibrate`."""
