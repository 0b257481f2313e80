# Without the option these are never built, but lint still needs to know how they are compiled.
fuzz_basics = declare_dependency(
  compile_args: '-Wno-missing-field-initializers',
  link_with: media,
  dependencies: gst_glue)
fuzz_entry = static_library('fuzz-entry', 'entry.cpp', dependencies: fuzz_basics, build_by_default: false)

fuzzers = []
foreach name : ['decode', 'transcode', 'framing'] + (is_disabler(cinema_plugin) ? [] : ['package'])
  fuzzer = executable('fuzz-' + name, name + '.cpp',
    objects: name == 'package' ? cinema_plugin.extract_all_objects(recursive: false) : [],
    link_whole: fuzz_entry,
    link_args: ['-fsanitize=fuzzer', '-static-libsan'],  # A shared ASan would not be loaded first.
    dependencies: [fuzz_basics, name == 'package' ? cinema_needs : []],
    build_by_default: fuzz != 'off')
  fuzzers += fuzzer
  if fuzz != 'off'
    test('fuzz-' + name, find_program('python3'),
      args: [files('run.py'), meson.project_build_root(), name],
      suite: 'fuzz',
      timeout: 300,
      priority: -1,  # They are short, and fill the cores at the end.
      depends: [fuzzer, command])
  endif
endforeach
alias_target('fuzzers', fuzzers, command)
