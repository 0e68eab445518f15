"""The files that each LMS imports. docs/submissions.md says what each was checked against."""
