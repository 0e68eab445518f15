"""The gradebook, and what is made from it: feedback, reports and files for an LMS."""
