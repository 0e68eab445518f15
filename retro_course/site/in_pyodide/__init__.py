"""Code for Pyodide to run. This computer's Python only copies it."""
