name: riskbattle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # conda-forge's pandas, Matplotlib, Pillow and JupyterLab do not solve with Python 3.15.
  # pip takes the newest versions, where uv takes those that this release was tested with.
  - pip:
      - jupyterlab
      - ipywidgets
      - matplotlib
      - pandas
      - pytest
      - nbval
      - -e .
