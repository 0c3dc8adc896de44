"""A document as a PDF, pictures or terminal text."""
