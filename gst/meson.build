gst = dependency('gstreamer-1.0', version: '>= 1.22', include_type: 'system')
gst_base = dependency('gstreamer-base-1.0', include_type: 'system')
gst_tag = dependency('gstreamer-tag-1.0', include_type: 'system')
gst_video = dependency('gstreamer-video-1.0', include_type: 'system')
gst_cuda = dependency('gstreamer-cuda-1.0', version: '>= 1.24', include_type: 'system', required: false)
have_cuda_memory = have_cuda and gst_cuda.found()
gst_analytics = dependency('gstreamer-analytics-1.0', version: '>= 1.26', include_type: 'system', required: false)
gst_glue = declare_dependency(
  compile_args: ['-DGST_USE_UNSTABLE_API', gst_analytics.found() ? '-DCUDAJ2K_TENSOR_META' : []],
  dependencies: [engine, gst, gst_base, gst_tag, gst_video, gst_analytics, have_cuda_memory ? gst_cuda : []])

# Caps, buffers and memory, which the C library and cinemasrc need too.
media = static_library('cudaj2k-media',
  'coded_caps.cpp',
  'mapped_picture.cpp',
  'output_format.cpp',
  'picture_layout.cpp',
  'pinned_allocator.cpp',
  'sample_meta.cpp',
  'stream_format.cpp',
  'tensor/caps.cpp',
  'tensor/item.cpp',
  'tensor/metas.cpp',
  'video_formats.cpp',
  have_cuda_memory ? 'cuda_interop.cpp' : 'no_cuda_interop.cpp',
  dependencies: gst_glue,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

sessions = static_library('cudaj2k-sessions',
  'backend.cpp',
  'decode_session.cpp',
  'decode_settings.cpp',
  'decoder_output.cpp',
  'encode_session.cpp',
  'encode_settings.cpp',
  'field_pairer.cpp',
  'outlet.cpp',
  'output_cost.cpp',
  'parse_session.cpp',
  'region_metas.cpp',
  'tensor/batch.cpp',
  'tensor/session.cpp',
  'tensor/settings.cpp',
  'transcode_session.cpp',
  'transcoder_output.cpp',
  'typefind.cpp',
  dependencies: gst_glue,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

plugin_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,--no-undefined']
plugin_install_dir = get_option('libdir') / 'gstreamer-1.0'
plugin = shared_module('gstcudaj2k',
  'decoder_element.cpp',
  'encoder_element.cpp',
  'parser_element.cpp',
  'plugin.cpp',
  'tensor/element.cpp',
  'transcoder_elements.cpp',
  override_options: ['unity=off'],  # The elements give their callbacks the same names.
  link_with: [sessions, media],
  dependencies: gst_glue,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: plugin_link_args,
  install: true,
  install_dir: plugin_install_dir)

cpp.check_header('dlpack/dlpack.h', required: true)
library = shared_library('cudaj2k', api_sources, 'api/dlpack.cpp', 'api/tensor.cpp',
  link_with: media,
  dependencies: gst_glue,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + api_exports,
  soversion: 0,
  install: true)
import('pkgconfig').generate(name: 'cudaj2k', description: 'HTJ2K on the GPU', libraries: ['-L${libdir}', '-lcudaj2k'])

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')

summary({'CUDA backend': have_cuda, 'CUDA memory': have_cuda_memory}, bool_yn: true)
