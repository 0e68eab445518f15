# The course for conda and Binder, with CPU torch. A test keeps this in step with pyproject.toml.
name: retro-gamer-course
channels:
  - conda-forge
dependencies:
  - python=3.12
  - anywidget>=0.9
  - blessed>=1.33
  - charset-normalizer>=3
  - click>=8.2
  - filelock>=3.13
  - gymnasium>=1.2
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.5
  - jupyterlab>=4.2,<5
  - matplotlib-base>=3.8
  - mistune>=3.1
  - nbgrader>=0.9.5,<0.10
  - numpy>=2
  - openpyxl>=3.1
  - pillow>=10.1
  - psutil>=5.9
  - safetensors>=0.4
  - scipy>=1.11
  - tomlkit>=0.13
  - pytorch-cpu>=2.6
  - tqdm>=4.66
  - pip
  - pip:
      - pygame-ce>=2.5
      - retro-games>=2.5,<2.6
