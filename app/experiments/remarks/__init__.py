"""The parts of the commentary: its clock, its evidence and its sentences."""
