"""Definitions only: surfaces, data sets, optimizers and schedules, each written once."""
