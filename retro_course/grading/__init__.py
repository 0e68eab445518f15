"""Grade one submission: repair it, run it in a worker, and judge what it answers."""
