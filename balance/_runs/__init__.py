"""From planned settings to a finished, stored run."""
