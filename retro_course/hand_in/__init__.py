"""Whose files are whose: folders, the exchange, each LMS, and the roster."""
