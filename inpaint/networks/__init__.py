"""The networks. Images are (B,3,H,W) in [-1,1]; holes are (B,1,H,W) with 1 = missing."""
