"""Translates rules and strategies from Python to LLVM. docs/development.md explains how."""
