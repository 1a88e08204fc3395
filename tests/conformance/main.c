/* Usage: conformance hsa|cuda|host. Holds one back end to what backend.h and kernels.h promise. */
#include "tests/conformance/rig.h"

#include <stdio.h>
#include <unistd.h>

static bool open_rig(BackendKind kind)
{
    Error error;
    if (rig_open(kind, &error))
        return true;
    fprintf(stderr, "conformance: %s\n", error.message);
    return false;
}

int main(int argc, char **argv)
{
    BackendKind kind = argc == 2 ? (BackendKind)names_find(backend_kind_names, argv[1]) : BACKEND_ANY;
    if (kind == BACKEND_ANY) {
        fputs("usage: conformance hsa|cuda|host\n", stderr);
        return 2;
    }
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (!open_rig(kind))
        return 1;
    if (rig_on_gpu())
        printf("Runtime %s: %s\n", rig.report.environment.runtime_version,
               rig.report.environment.runtime_file);

    /* After a failure, work may be in flight, and the back end must not be closed. */
    int (*const groups[])() = {test_machine, test_kernels, test_copies, test_lanes};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        failures += groups[i]() != 0;
    if (failures)
        _exit(1);
    rig_close();

    _exit(!open_rig(kind) || test_deadline() != 0);
}
