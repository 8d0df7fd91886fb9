"""Filling holes: regions, the pyramid, the prior and borrowed texture."""
