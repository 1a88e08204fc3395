subdir('sim/isa')
subdir('sim')
# Defined here so that it is built as tests/kfd-sim. It finds its library in sim/ beside it.
kfd_sim = executable(
  'kfd-sim',
  sim_launcher,
  include_directories: sim_includes,
  dependencies: deps,
  link_depends: [sim_driver, sim_lsmod],
)
# The program as it is for a GPU that no compiler here knows: this empty table is linked in place of the real one.
without_kernels = executable(
  'rocm-bw-without-kernels',
  '../src/cli/main.c',
  custom_target(output: 'no_code_objects.c', command: [embed, '@OUTPUT@', 'amd_code_objects']),
  dependencies: core,
  build_by_default: false,
)
test(
  'simulator',
  python,
  args: ['-B', files('sim/test_simulator.py')],
  env: {'ROCM_BW_BUILD': meson.project_build_root()},
  depends: [kfd_sim, sim_client],
  suite: 'sim',
  timeout: 300,
)
subdir('unit')
subdir('conformance')
subdir('gpu')
subdir('cli')
subdir('bench')
