"""Training: examples made by the engine's own code, and one loop for every recipe."""
