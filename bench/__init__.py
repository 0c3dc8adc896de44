"""The benchmark: `make bench`. docs/speed.md gives its method and its figures."""
