"""Python's builtins and some of its libraries, written in the Python that compiles. Python never runs them."""
