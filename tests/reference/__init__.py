"""Plain versions of the rules, which share no game logic with the kernels."""
