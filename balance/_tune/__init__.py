"""The search for a printable change."""
