"""The student edition as a JupyterLite site: static files, with Python running in the student's browser."""
