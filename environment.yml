# The toolchain, libraries and peer codecs that ./dev sets up.
name: cudaj2k
channels:
  - conda-forge
dependencies:
  # All four GStreamer packages are pinned, or the solver picks plugins from 1.14.
  - gstreamer=1.28
  - gst-plugins-base=1.28
  - gst-plugins-good=1.28
  - gst-plugins-bad=1.28
  # GStreamer's CUDA headers include the GL ones; its .pc files ask for zlib and expat.
  - libgl-devel
  - libegl-devel
  - zlib
  - expat
  # Build
  - gxx=16
  - meson
  - ninja
  - pkg-config
  - cli11
  - libpng
  - libjpeg-turbo
  - dlpack
  - pugixml
  - ffmpeg
  # Tests and their oracles
  - gtest
  - openjph
  - openjpeg
  - python
  - numpy
  - pillow
  - pip
  # Lint
  - clang-tools=22
  - clang-22  # For the built-in headers that clang-tidy needs.
  - ruff
  - mypy
