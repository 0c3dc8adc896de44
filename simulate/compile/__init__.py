"""A designer's Python, made runnable."""
