project(
  'rocm-bw',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
# clang has #embed and constexpr from 19 on. scripts/common.sh knows the refusal by its first words.
if cc.version().version_compare({'gcc': '< 16', 'clang': '< 19'}.get(cc.get_id(), '< 0'))
  error(
    'The compiler is too old: rocm-bw is C23, and needs GCC 16 or clang 19, or later, not',
    '@0@ @1@. Name another in a new build folder: CC=clang-22 meson setup FOLDER'.format(cc.get_id(), cc.version()),
  )
endif

python = find_program('python3')
embed = [python, files('scripts/embed.py')]

add_project_arguments(
  '--std=c23', # Meson 1.0 has no c_std=c23, and warns of the spelling with one dash
  '-D_GNU_SOURCE',
  '-DROCM_BW_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat=2',
  '-Wimplicit-fallthrough',
  '-Wundef',
  '-Walloca',
  '-Wvla',
  language: 'c',
)
if cc.get_id() == 'gcc'
  add_project_arguments(
    '-Warray-bounds=2',
    '-Wduplicated-branches',
    '-Wduplicated-cond',
    '-Wflex-array-member-not-at-end',
    '-Wjump-misses-init',
    '-Wlogical-op',
    '-Wshift-overflow=2',
    '-Wsuggest-attribute=format',
    '-Wtrampolines',
    '-Wuse-after-free=3',
    language: 'c',
  )
endif

includes = include_directories('.', 'src')

# Each folder adds what it has to these.
sources = []
libraries = []
deps = [
  dependency('threads'),
  dependency('jansson', version: '>= 2.11'),
  dependency('hwloc', version: '>= 2.1'),
  dependency('ncursesw'),
  cc.find_library('m'),
  cc.find_library('dl'),
]

subdir('src/base')
subdir('src/model')
subdir('src/system')
subdir('src/kernels')
subdir('src/backends')
subdir('hsa')
subdir('src/measure')
subdir('src/judge')
subdir('src/check')
subdir('display')
subdir('src/daemon')
subdir('src/cli')

core = declare_dependency(
  link_with: static_library('core', sources, include_directories: includes, dependencies: deps, link_with: libraries),
  include_directories: includes,
  dependencies: deps,
)

program = executable('rocm-bw', 'src/cli/main.c', dependencies: core, install: true)
if thunk_library.found()
  executable('rocm-bw-thunk', thunk_sources, dependencies: thunk_library, install: true)
endif

if get_option('rbt_names')
  foreach name : ['rocm-bandwidth-test', 'rocm_bandwidth_test']
    install_symlink(name, pointing_to: 'rocm-bw', install_dir: get_option('bindir'))
  endforeach
endif

install_data('docs/result.schema.json', install_dir: get_option('datadir') / 'rocm-bw')

subdir('man')
subdir('packaging')
if get_option('tests')
  subdir('tests')
endif
if get_option('tests') or get_option('fuzzers')
  subdir('tests/fuzz')
endif
