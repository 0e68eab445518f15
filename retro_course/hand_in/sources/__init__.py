"""How each source names what it collects. docs/submissions.md says what each was checked against."""
