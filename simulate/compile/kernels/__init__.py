"""Everything that turns Python into machine code."""
