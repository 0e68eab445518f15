"""Find a game, and load it unedited, even if it was written to be played and not imported."""
