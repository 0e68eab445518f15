"""Plumbing with nothing to do with learning: errors, files, parallel work and time limits."""
