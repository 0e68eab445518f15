"""The course folder: making one, releasing its lessons, and publishing them."""
