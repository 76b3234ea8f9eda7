name: graphkin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - immutables=0.21  # Snakemake needs it, and pip would need a C compiler for it
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
