# For `scripts/package conda`, which builds gpulife and sets the two variables.
package:
  name: gpulife
  version: ${{ env.get("GPULIFE_VERSION") }}

source:
  path: ${{ env.get("GPULIFE_TREE") }}
  use_gitignore: false

build:
  script: cp -R bin include lib share "$PREFIX"
  # A run path into the environment would give the OpenCL plug-in the environment's ICD loader.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  run:
    - __glibc >=2.28

about:
  summary: Profiler of the GPU context lifecycle, for CUDA and OpenCL
  license: MIT AND Apache-2.0 AND GPL-3.0-only WITH GCC-exception-3.1
  license_file:
    - share/doc/gpulife/copyright
    - share/doc/gpulife/NOTICE
    - share/doc/gpulife/licenses/
