# One code object for each processor, since ROCr loads only an exact match. Version 4 loads on every ROCr, and
# an object that names no feature (xnack, sramecc) runs with either setting.
amd_processors = '''
  gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 gfx942 gfx950
  gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036
  gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201
'''.split()

amd_kernels = get_option('amd_kernels')
amd_target = '--target=amdgcn-amd-amdhsa'
amd_flags = ['-O2', '-nogpulib', '-mcode-object-version=4', '-I' + meson.project_source_root() / 'src']

# In order of preference. `select` names the processor; given to hipcc, it also keeps it from asking the driver.
amd_routes = []
if amd_kernels.allowed()
  hipcc_names = []
  clang_names = numbered_clangs
  foreach root : rocm_roots
    hipcc_names += root / 'bin/hipcc'
    clang_names += root / 'llvm/bin/clang'
  endforeach

  hipcc = find_program(hipcc_names, 'hipcc', required: get_option('hipcc'))
  hipcc_flags = ['--genco', '--no-gpu-bundle-output', '-nogpuinc', '-x', 'hip']
  if hipcc.found()
    amd_routes += {'program': hipcc, 'flags': hipcc_flags, 'select': '--offload-arch='}
  endif
  foreach names : [clang_names, 'clang']
    clang = find_program(names, required: false)
    if clang.found()
      amd_routes += {'program': clang, 'flags': [amd_target, '-ffreestanding'], 'select': '-mcpu='}
    endif
  endforeach
endif

amd_objects = []
amd_built = []
amd_compilers = {} # the command that builds for each processor
foreach route : amd_routes
  compile = [route['program'], route['flags'], amd_flags]
  listing = run_command(
    route['program'], route['select'] + 'gfx900', amd_target, '-nogpulib', '--print-supported-cpus',
    check: false,
  )
  known = (listing.stdout() + listing.stderr()).split()
  wanted = []
  foreach gfx : amd_processors
    if gfx in known and gfx not in amd_built
      wanted += gfx
    endif
  endforeach
  if wanted.length() == 0
    continue
  endif

  # A clang without its lld knows the processors too.
  trial = run_command(
    compile, route['select'] + wanted[0], kernel_source, '-o', meson.current_build_dir() / 'trial.out',
    check: false,
  )
  if trial.returncode() != 0
    message(route['program'].full_path(), 'cannot build the AMD kernels:', trial.stderr())
    continue
  endif

  foreach gfx : wanted
    amd_compilers += {gfx: [compile, route['select'] + gfx]}
    amd_objects += custom_target(
      input: kernel_source,
      output: gfx + '.co',
      depend_files: kernel_headers,
      command: [amd_compilers[gfx], '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
  amd_built += wanted
  summary('Kernels by ' + route['program'].full_path(), ' '.join(wanted), section: 'AMD')
endforeach

amd_kernels.require(amd_built.length() > 0, error_message: 'that needs hipcc, or clang with lld')

sources += custom_target(
  output: 'amd_code_objects.c',
  command: [embed, '@OUTPUT@', 'amd_code_objects', amd_objects],
)
