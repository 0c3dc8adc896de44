"""The one reader of designers' sheets, and the one writer of changes to them."""
