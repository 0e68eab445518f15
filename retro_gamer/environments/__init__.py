"""A retro game as an environment, and one way to play it or a Gymnasium environment: singly, or many at once."""
