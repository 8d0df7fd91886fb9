"""Ways to choose what is removed: clicks, people, text and watermarks."""
