"""One optimizer on one surface: its loop, its evidence, its verdict and its inspection."""
