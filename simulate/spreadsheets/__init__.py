"""The one reader of designers' sheets."""
