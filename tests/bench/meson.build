gst_app = dependency('gstreamer-app-1.0', include_type: 'system', required: get_option('benchmarks'))
if not gst_app.found()
  subdir_done()
endif

# They only feed and time what they call.
quickly = '-O1'
executable('bench-pipeline', 'pipeline.cpp', cpp_args: quickly,
  include_directories: root, dependencies: [cli11, gst_app, gst_video])
executable('bench-copy', 'copy.cpp', dependencies: engine)
executable('bench-library', 'library.cpp', cpp_args: quickly, link_with: library, dependencies: engine)
executable('bench-stages', 'stages.cpp', cpp_args: quickly, dependencies: [cli11, engine])

peers = get_option('peers_dir')
if have_cuda and peers != ''
  foreach name, libraries : {'nvjpeg2k': [], 'nvjpeg': [peers / 'cu13/lib/libnvjpeg.so.13']}
    executable('bench-' + name, name + '.cpp',
      include_directories: root,
      cpp_args: [quickly, '-isystem' + peers / 'nvjpeg2k/include', '-isystem' + peers / 'cu13/include'],
      link_args: libraries + [peers / 'nvjpeg2k/lib/libnvjpeg2k.so.0'],
      build_rpath: ':'.join(peers / 'nvjpeg2k/lib', peers / 'cu13/lib'),
      dependencies: [cli11, cudart, dependency('threads')])
  endforeach
endif
