"""`python -m retro_course.grading worker` starts that module's process. The module keeps its own name."""

import sys
from importlib import import_module

if __name__ == "__main__":
    import_module(f"retro_course.grading.{sys.argv.pop(1)}").main()
