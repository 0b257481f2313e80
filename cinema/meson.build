cinema_needs = []
foreach name, version : {'libavformat': '>= 60.16', 'libavcodec': [], 'libavutil': [], 'pugixml': [], 'gstreamer-audio-1.0': []}
  cinema_needs += dependency(name, version: version, include_type: 'system', required: get_option('cinema'), disabler: true)
endforeach

cinema_plugin = shared_module('gstcudaj2kcinema',
  'composition.cpp',
  'element.cpp',
  'folders.cpp',
  'keys.cpp',
  'mxf_header.cpp',
  'mxf_reader.cpp',
  'outputs.cpp',
  'package.cpp',
  'picture_track.cpp',
  'players.cpp',
  'playlist.cpp',
  'properties.cpp',
  'sound_track.cpp',
  'stream_source.cpp',
  'streams.cpp',
  cpp_args: parser_coverage,
  link_with: media,  # For the caps of a codestream.
  dependencies: [gst_glue, cinema_needs],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: plugin_link_args,
  install: true,
  install_dir: plugin_install_dir)

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
summary({'cinemasrc': not is_disabler(cinema_plugin)}, bool_yn: true)
