"""Kept for the nbgrader_config.py files that import `autograder.course.config`."""
