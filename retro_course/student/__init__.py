"""What a student runs: lab and doctor. This is the only part of the package that is published."""
