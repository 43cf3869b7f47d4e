"""A claim and a defect in, a verdict out. Internal: the public import name is `calibrate`."""
