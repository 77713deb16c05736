"""A race as a table, a figure, an animation or code."""
