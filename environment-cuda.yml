# The CUDA toolkit that ./dev sets up. It stands apart from environment.yml because nvcc accepts no GCC after 15,
# and so brings its own.
name: cudaj2k-cuda
channels:
  - conda-forge
dependencies:
  # The PTX of a later toolkit needs a later driver than 580.
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cccl
  - cuda-nvtx-dev
