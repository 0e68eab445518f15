"""Install the course into .venv, the first time, and open JupyterLab. `make lab` runs this.

Any Python can read this file, however old, so that the wrong one is told what to do.
"""

import os
import subprocess
import sys

IS_SUPPORTED = "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 15))"
WRONG_PYTHON = """This Python cannot run the course.

It is Python {version}, and the course needs one from 3.11 to 3.15. Nothing has been installed.

Get one from python.org or from your package manager. Then name it, in one of these ways:

  make lab PYTHON=python3.13
  py -3.13 run_lab.py
"""

os.chdir(os.path.dirname(os.path.abspath(__file__)))
if subprocess.call([sys.executable, "-c", IS_SUPPORTED]) == 0:
    from retro_course.student.install import main

    sys.exit(main())

installed = os.path.join(".venv", "Scripts/python.exe" if os.name == "nt" else "bin/python")
if os.path.exists(installed) and subprocess.call([installed, "-c", IS_SUPPORTED]) == 0:
    sys.exit(subprocess.call([installed, "run_lab.py"] + sys.argv[1:]))
sys.exit(WRONG_PYTHON.replace("{version}", sys.version.split()[0]))
