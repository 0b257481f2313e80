project('cudaj2k', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['buildtype=release', 'warning_level=2', 'b_ndebug=if-release'])

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('< 16')
  error('cudaj2k needs GCC 16 or later. Set CXX to name it.')
endif
# Debian 12's Meson does not know this value of cpp_std. Kernels stay within C++20, for nvcc 13.0.
add_project_arguments('-std=c++23', language: 'cpp')
root = include_directories('.')
add_project_arguments('-DCUDAJ2K_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')
if get_option('reverse_lanes')
  add_project_arguments('-DCUDAJ2K_REVERSE_LANES', language: 'cpp')
endif
if cpp.get_id() == 'clang'
  # GStreamer's own macros mix enums.
  add_project_arguments('-Wno-deprecated-enum-enum-conversion', language: 'cpp')
endif

# What guides the fuzzers. Tracing comparisons finds a parser's magic numbers, and would only slow the kernels.
fuzz = get_option('fuzz')
parser_coverage = fuzz == 'off' ? [] : ['-fsanitize=fuzzer-no-link']
kernel_coverage = fuzz == 'kernels' ? ['-fsanitize-coverage=inline-8bit-counters,pc-table'] : []

subdir('cuda')
subdir('gst')
subdir('cinema')
subdir('examples')
subdir('tests')
subdir('tests/fuzz')
