"""The lessons' experiments that need no surface."""
