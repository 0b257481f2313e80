subdir('bench')
subdir('install')

gmock = dependency('gmock', include_type: 'system', required: get_option('tests'))
gst_check = dependency('gstreamer-check-1.0', include_type: 'system', required: get_option('tests'))
jpeg_12_bit = dependency('libjpeg', version: '>= 3', required: get_option('tests'))
if not (gmock.found() and gst_check.found() and jpeg_12_bit.found())
  subdir_done()
endif

# Recipes name only the fields that matter to a test. Optimising tests more would cost more time than it saves.
test_basics = declare_dependency(
  compile_args: ['-Wno-missing-field-initializers', '-O1'],
  dependencies: [engine, gmock, dependency('glib-2.0', include_type: 'system')])
support = declare_dependency(
  dependencies: test_basics,
  link_with: static_library('support',
    'support/decode.cpp', 'support/encode.cpp', 'support/image.cpp', 'support/jpeg.cpp', 'support/main.cpp',
    'support/oracles.cpp', 'support/system.cpp', 'support/transcode.cpp',
    dependencies: test_basics))

harness_basics = [support, gst_check, gst_video, dependency('gstreamer-app-1.0', include_type: 'system')]
harness = declare_dependency(
  dependencies: harness_basics,
  link_with: static_library('harness', 'elements/harness.cpp', 'elements/recipes.cpp', dependencies: harness_basics))

programs = {
  'unit': executable('test-unit',
    'unit/batches_test.cpp', 'unit/bits_test.cpp', 'unit/command_test.cpp', 'unit/damage_test.cpp',
    'unit/framing_test.cpp', 'unit/limits_test.cpp', 'unit/regions_test.cpp', 'unit/resampling_test.cpp',
    dependencies: support),
  'streams': executable('test-streams', 'unit/ht_streams_test.cpp', 'unit/part1_streams_test.cpp',
    dependencies: support),
  'encoder': executable('test-encoder', 'unit/encoder_rates_test.cpp', 'unit/encoder_streams_test.cpp',
    'unit/stuffing_test.cpp',
    dependencies: support),
  'transcoders': executable('test-transcoders', 'unit/dct_api_test.cpp', 'unit/jpeg_test.cpp', 'unit/recoding_test.cpp',
    'unit/transcode_command_test.cpp',
    link_with: library,
    dependencies: support),
  'conformance': executable('test-conformance', 'conformance/conformance_test.cpp', 'conformance/samples_test.cpp',
    dependencies: support),
  'elements': executable('test-elements',
    'elements/flow_test.cpp', 'elements/formats_test.cpp', 'elements/parser_test.cpp',
    'elements/pipelines_test.cpp', 'elements/cinema_test.cpp', 'elements/conversion_test.cpp', 'elements/fields_test.cpp',
    'elements/encoder_test.cpp', 'elements/recipes_test.cpp', 'elements/selection_test.cpp',
    'elements/transcoders_test.cpp', 'elements/budget_test.cpp', 'elements/endurance_test.cpp',
    dependencies: [harness, dependency('gstreamer-controller-1.0', include_type: 'system')]),
  'tensors': executable('test-tensors', 'tensors/api_test.cpp', 'tensors/element_test.cpp',
    link_with: library,
    dependencies: [harness, gst_glue]),
}

cinema_settings = {}
if not is_disabler(cinema_plugin)
  cinema_settings = {'CUDAJ2K_CINEMA_PLUGIN': cinema_plugin.full_path()}
  programs += {'cinema': executable('test-cinema', 'cinema/package_test.cpp', 'cinema/packages.cpp',
    'cinema/players_test.cpp', 'cinema/timeline_test.cpp',
    dependencies: harness)}
endif

foreach backend : have_cuda ? ['cpu', 'cuda'] : ['cpu']
  foreach name, program : programs
    test(name + '-' + backend, program,
      suite: backend,
      protocol: 'gtest',
      timeout: 900,
      priority: name in ['elements', 'streams'] ? 1 : 0,  # The longest go first, so that no core idles at the end.
      depends: [plugin, command, example],
      env: cinema_settings + {
        'CUDAJ2K_TEST_BACKEND': backend,
        'CUDAJ2K_CUDA_MEMORY': have_cuda_memory.to_string(),
        'CUDAJ2K_COMMAND': command.full_path(),
        'CUDAJ2K_EXAMPLE': example.full_path(),
        'CUDAJ2K_PLUGIN': plugin.full_path(),
        'CUDAJ2K_SOURCE': meson.project_source_root(),
        'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',  # What a thread caches would count as leaked.
        'GST_PLUGIN_PATH': '',
        'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
        'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
        'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
      })
  endforeach
endforeach
