"""Python's builtins and some of its libraries, written in the Python that compiles. They are never run as they stand."""
