/*
 * rocm-bw-thunk: asks libhsakmt for the driver's interface version and for the GPUs that this user can open.
 * Asking claims each GPU's address space, which would break a runtime in the same process.
 *
 * It prints `major N`, `minor N`, `render N` for each GPU and last `gpus N`; or it ends with `error WHY`.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>

#if __has_include(<hsakmt/hsakmt.h>)
#include <hsakmt/hsakmt.h>
#else
#include <hsakmt.h>
#endif

static int fail(const char *action, HSAKMT_STATUS status)
{
    printf("error libhsakmt cannot %s (status %d)\n", action, (int)status);
    return 1;
}

int main()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    HSAKMT_STATUS status = hsaKmtOpenKFD();
    if (status != HSAKMT_STATUS_SUCCESS)
        return fail("open /dev/kfd", status);
    HsaVersionInfo version = {};
    if (hsaKmtGetVersion(&version) == HSAKMT_STATUS_SUCCESS)
        printf("major %u\nminor %u\n", version.KernelInterfaceMajorVersion,
               version.KernelInterfaceMinorVersion);

    HsaSystemProperties system = {};
    status = hsaKmtAcquireSystemProperties(&system);
    if (status != HSAKMT_STATUS_SUCCESS)
        return fail("read the driver's nodes", status);
    int gpu_count = 0;
    for (HSAuint32 node = 0; node < system.NumNodes; node++) {
        /* The struct has no size field, and a newer library writes a longer one. */
        HsaNodeProperties properties[2] = {};
        status = hsaKmtGetNodeProperties(node, properties);
        if (status == HSAKMT_STATUS_SUCCESS && properties->NumFComputeCores > 0) {
            printf("render %d\n", (int)properties->DrmRenderMinor);
            gpu_count++;
        }
    }
    printf("gpus %d\n", gpu_count);
    hsaKmtReleaseSystemProperties();
    hsaKmtCloseKFD();
    return 0;
}
