"""What a lesson says about its own notebook: notices, corrections, and what is ready to hand in."""
