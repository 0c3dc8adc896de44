"""What each card and option is worth. docs/cards.md explains the method."""
