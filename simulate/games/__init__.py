"""The games: two built in, and a designer's own."""
