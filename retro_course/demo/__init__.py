"""A short term of a generated class."""
