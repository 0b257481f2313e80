gst_app = dependency('gstreamer-app-1.0', include_type: 'system', required: get_option('benchmarks'))
if not gst_app.found()
  subdir_done()
endif

executable('bench-pipeline', 'pipeline.cpp', include_directories: root, dependencies: [cli11, gst_app, gst_video])
executable('bench-stages', 'stages.cpp', dependencies: [cli11, engine])

peer_dir = get_option('nvjpeg2k_dir')
if have_cuda and peer_dir != ''
  executable('bench-nvjpeg2k', 'nvjpeg2k.cpp',
    include_directories: root,
    cpp_args: ['-isystem', peer_dir / 'include'],
    link_args: ['-L' + peer_dir / 'lib', '-l:libnvjpeg2k.so.0'],
    build_rpath: peer_dir / 'lib',
    dependencies: [cli11, cudart, dependency('threads')])
endif
