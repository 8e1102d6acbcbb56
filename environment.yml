# The tools that build the packages, and that build gpulife without root: see docs/install.md.
name: gpulife-build
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - sysroot_linux-64=2.28 # RHEL 8's glibc: the oldest that the result runs on.
  - cmake>=3.21
  - ninja
  - fmt
  - nlohmann_json
  - simdjson
  - libutf8proc
  - cxxopts
  - tomlplusplus
  - doctest
  - clhpp
  - ocl-icd
  - cuda-cudart-dev_linux-64
  - cuda-nvrtc-dev
  - cuda-nvml-dev
  # For the wheel and the conda package.
  - python
  - pip
  - uv
  - scikit-build-core>=1.1
  - auditwheel
  - rattler-build
