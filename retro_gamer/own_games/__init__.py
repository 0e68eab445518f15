"""Work out the [tool.retro-gamer] table of a game that has none, by playing it."""
