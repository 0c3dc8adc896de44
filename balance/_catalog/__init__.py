"""What ties each game to its players, its default study and its report sections."""
