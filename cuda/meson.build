engine_sources = files(
  'batch.cpp',
  'codestream/blocks.cpp',
  'codestream/box_writer.cpp',
  'codestream/boxes.cpp',
  'codestream/framing.cpp',
  'codestream/header.cpp',
  'codestream/header_writer.cpp',
  'codestream/layout.cpp',
  'codestream/limits.cpp',
  'codestream/totals.cpp',
  'codestream/tile_reader.cpp',
  'codestream/markers.cpp',
  'codestream/packets.cpp',
  'codestream/progression.cpp',
  'codestream/tiles.cpp',
  'components.cpp',
  'decoder.cpp',
  'device/cpu_device.cpp',
  'device/device.cpp',
  'device/meter.cpp',
  'device/pinned_cache.cpp',
  'device/staging.cpp',
  'device/thread_pool.cpp',
  'encode/batch.cpp',
  'encode/budget.cpp',
  'encode/coding.cpp',
  'encode/encoder.cpp',
  'encode/planner.cpp',
  'encode/profiles.cpp',
  'encode/quantiser.cpp',
  'encode/stream_jobs.cpp',
  'encode/stream_writer.cpp',
  'jpeg/first_level.cpp',
  'jpeg/intervals.cpp',
  'jpeg/reader.cpp',
  'jpeg/scan_decoder.cpp',
  'jpeg/symbol_tables.cpp',
  'mq_stage.cpp',
  'picture_uploader.cpp',
  'plan/block_planner.cpp',
  'plan/colour.cpp',
  'plan/cost.cpp',
  'plan/frame_planner.cpp',
  'plan/input.cpp',
  'plan/jobs.cpp',
  'plan/mq_order.cpp',
  'plan/output_planner.cpp',
  'plan/pixel_planner.cpp',
  'plan/raw_planner.cpp',
  'plan/resample_planner.cpp',
  'plan/selection.cpp',
  'plan/stages.cpp',
  'plan/tile_windows.cpp',
  'plan/wavelet_planner.cpp',
  'tensor/format.cpp',
  'transcode/jpeg_batch.cpp',
  'transcode/part1_batch.cpp',
  'transcode/recoder.cpp',
  'transcode/transcoder.cpp',
  'uploader.cpp',
)
engine_dependencies = [dependency('threads'), dependency('libjpeg', include_type: 'system')]

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', version: '>= 13', required: get_option('cuda'))
have_cuda = nvcc.found()
if have_cuda
  # Meson's own CUDA language misses header changes and links the shared runtime, so nvcc is run by hand.
  fs = import('fs')
  toolkit = fs.parent(fs.parent(nvcc.full_path()))
  foreach target : [host_machine.cpu_family() + '-linux', 'sbsa-linux']
    if fs.is_dir(toolkit / 'targets' / target / 'include')
      toolkit = toolkit / 'targets' / target
    endif
  endforeach
  cudart = declare_dependency(
    compile_args: toolkit == '/usr' ? [] : ['-isystem', toolkit / 'include'],
    dependencies: [
      cpp.find_library('cudart_static', dirs: [toolkit / 'lib', toolkit / 'lib64']),
      cpp.find_library('dl'),
      cpp.find_library('rt'),
    ])

  architectures = get_option('gpu_architectures')
  gencode = ['-gencode=arch=compute_@0@,code=compute_@0@'.format(architectures[0])]
  foreach architecture : architectures
    gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  endforeach

  engine_sources += files('device/cuda_device.cpp', 'device/cuda_queue.cpp')
  engine_sources += custom_target('cuda_launch',
    input: 'device/cuda_launch.cu',
    output: 'cuda_launch.o',
    depfile: 'cuda_launch.d',
    command: [
      nvcc, '-std=c++20', '-O3', '-lineinfo', '--threads=0', '--expt-relaxed-constexpr',
      '--fmad=false', gencode,
      get_option('werror') ? ['--Werror=all-warnings'] : [],
      '-Xcompiler=-fPIC,-fvisibility=hidden', '-I', meson.project_source_root(),
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ])
  engine_dependencies += cudart
else
  engine_sources += files('device/no_cuda.cpp')
endif

# The first lets the CPU kernels' clamps become vector code. Nothing reads the floating-point exception flags.
float_args = ['-fno-trapping-math', '-ffp-contract=off']
cpu_kernels = static_library('cudaj2k-cpu-kernels',
  'device/cpu_decode_kernels.cpp',
  'device/cpu_encode_kernels.cpp',
  'device/cpu_jpeg_kernels.cpp',
  override_options: ['unity=off'],  # Each takes long enough to deserve a core.
  include_directories: root,
  gnu_symbol_visibility: 'inlineshidden',
  cpp_args: float_args + kernel_coverage,
  pic: true)

engine = declare_dependency(
  link_with: static_library('cudaj2k-engine', engine_sources,
    include_directories: root,
    dependencies: engine_dependencies,
    gnu_symbol_visibility: 'inlineshidden',
    cpp_args: float_args + parser_coverage,
    link_whole: cpu_kernels,
    pic: true),
  include_directories: root,
  dependencies: engine_dependencies)

cli11 = dependency('CLI11', include_type: 'system')
if cli11.version().version_compare('>= 2.7')
  # Compiled into each program, it takes several times as long as the program's own code.
  cli11_declared = declare_dependency(compile_args: '-DCLI11_COMPILE', dependencies: cli11)
  cli11 = declare_dependency(
    link_with: static_library('cli11', 'cli/cli11.cpp', cpp_args: '-O1', dependencies: cli11_declared),
    dependencies: cli11_declared)
endif
command = executable('cudaj2k',
  'cli/atomic_file.cpp',
  'cli/encode.cpp',
  'cli/file_list.cpp',
  'cli/image_files.cpp',
  'cli/image_readers.cpp',
  'cli/info.cpp',
  'cli/main.cpp',
  'cli/progress.cpp',
  'cli/transcode.cpp',
  dependencies: [engine, cli11, dependency('libpng', include_type: 'system')],
  install: true)

api_sources = files('api/context.cpp', 'api/dct.cpp')
api_exports = meson.current_source_dir() / 'api/exports.map'
install_headers('api/cudaj2k.h')
