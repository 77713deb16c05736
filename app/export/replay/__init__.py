"""A race as one HTML file, which plays without a server."""
