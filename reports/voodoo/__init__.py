"""The dice game's own report sections."""
