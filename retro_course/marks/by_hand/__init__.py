"""Marking by hand, one question at a time. Start at desk.py."""
