"""The server: routes, pages, limits and static files."""
