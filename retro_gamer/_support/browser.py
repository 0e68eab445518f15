"""On the course's site, Python itself runs in the student's browser. There it has no threads and no other processes."""

import sys

IN_A_BROWSER = sys.platform == "emscripten"
