"""Quality figures, from arrays."""
