"""What goes round a learner: budgets, checkpoints, resuming, and testing what it learned."""
