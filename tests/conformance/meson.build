conformance = executable(
  'conformance',
  'main.c',
  'region.c',
  'rig.c',
  'test_copies.c',
  'test_kernels.c',
  'test_lanes.c',
  'test_machine.c',
  dependencies: [core, dependency('cmocka')],
)

test('conformance-host', conformance, args: 'host', suite: 'conformance')
test(
  'conformance-hsa',
  python,
  args: ['-B', files('test_simulated.py')],
  env: {'ROCM_BW_BUILD': meson.project_build_root(), 'PYTHONPATH': meson.project_source_root() / 'tests/cli'},
  depends: [conformance, kfd_sim, program],
  suite: 'conformance',
  timeout: 300,
)

llvm_tools = []
foreach tool : ['llvm-readelf', 'llvm-objdump']
  names = []
  foreach name : numbered_clangs
    names += name.replace('clang', tool)
  endforeach
  foreach root : rocm_roots
    names += root / 'llvm/bin' / tool
  endforeach
  llvm_tools += find_program(names, tool, required: false)
endforeach

if amd_objects.length() > 0 and llvm_tools[0].found() and llvm_tools[1].found()
  test(
    'code-objects',
    python,
    args: [files('test_code_objects.py'), llvm_tools[0].full_path(), llvm_tools[1].full_path(), amd_objects],
    suite: 'conformance',
  )
endif
