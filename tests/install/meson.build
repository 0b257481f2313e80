# A sanitized plugin does not load into the stock tools.
if get_option('b_sanitize') != 'none' or get_option('tests').disabled()
  subdir_done()
endif

staged = meson.current_build_dir() / 'staged'
staged_prefix = staged + get_option('prefix')
test('installation', find_program('sh'),
  args: [
    '-c', 'rm -rf "$DESTDIR" && meson install -C "$0" --no-rebuild --quiet >&2 && exec "$@"', meson.project_build_root(),
    files('with_prefix'), staged_prefix, get_option('libdir'),
    files('use_installation.py'), staged_prefix,
    have_cuda ? ['--cuda'] : [], is_disabler(cinema_plugin) ? [] : ['--cinema'],
  ],
  env: {'DESTDIR': staged, 'PKG_CONFIG_SYSROOT_DIR': staged, 'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'},
  depends: [plugin, command, library, is_disabler(cinema_plugin) ? [] : cinema_plugin],
  protocol: 'tap',
  suite: 'install',
  timeout: 300)

test('debian-version', find_program('grep'),
  args: ['--fixed-strings', 'cudaj2k (@0@)'.format(meson.project_version()), files('../../debian/changelog')],
  suite: 'install')
