"""Pictures as PNG, SVG, PDF and GIF. Importing any module here loads Matplotlib, which is slow."""
