"""Lesson files: their loader, and the checks of their claims."""
