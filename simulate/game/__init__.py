"""Games that designers write themselves."""
