"""The card game's own report sections."""
