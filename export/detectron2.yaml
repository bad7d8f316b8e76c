# The environment in which `edge export` converts Detectron2 checkpoints: make detectron2
channels: [conda-forge]
dependencies:
  - detectron2=0.6=cpu*
  - python>=3.11
  - pytorch>=2.9
  - pip
