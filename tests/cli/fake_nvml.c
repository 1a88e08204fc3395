/* Stands in for NVML, with one GPU. The file named by FAKE_NVML has: processes, MiB in use, compute mode. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(declaration)                                                                                \
    declaration;                                                                                             \
    declaration

enum { PROCESSES, MEBIBYTES, MODE };
enum { SUCCESS = 0, NO_PERMISSION = 4 };

/* NOLINTBEGIN(misc-use-internal-linkage): the program finds them with dlsym */

static long setting(int position)
{
    char line[64] = "";
    const char *path = getenv("FAKE_NVML");
    FILE *file = path ? fopen(path, "re") : nullptr;
    char *at = file ? fgets(line, sizeof line, file) : nullptr;
    if (file)
        fclose(file);
    long value = -1;
    for (int i = 0; at && i <= position; i++)
        value = strtol(at, &at, 10);
    return value;
}

FUNCTION(int nvmlInit_v2())
{
    return SUCCESS;
}

FUNCTION(const char *nvmlErrorString(int status))
{
    return status ? "Failure" : "Success";
}

FUNCTION(int nvmlDeviceGetCount_v2(unsigned *count))
{
    *count = 1;
    return SUCCESS;
}

FUNCTION(int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu))
{
    static int gpus[1];
    *gpu = &gpus[index];
    return SUCCESS;
}

FUNCTION(int nvmlDeviceGetName(void *gpu, char *text, unsigned size))
{
    return snprintf(text, size, "GPU-%s", gpu ? "fake" : "") < 0;
}

FUNCTION(int nvmlDeviceGetUUID(void *gpu, char *text, unsigned size))
{
    return nvmlDeviceGetName(gpu, text, size);
}

/* After 16 bytes of text come the domain, the bus and the device. */
FUNCTION(int nvmlDeviceGetPciInfo_v3(void *, char *info))
{
    memcpy(info + 16, (const unsigned[]){0, 0xab, 0}, 3 * sizeof(unsigned));
    return SUCCESS;
}

FUNCTION(int nvmlDeviceGetDisplayActive(void *, int *active))
{
    *active = 0;
    return SUCCESS;
}

FUNCTION(int nvmlDeviceGetComputeMode(void *, int *mode))
{
    *mode = (int)setting(MODE);
    return SUCCESS;
}

/* Each entry has 32 bytes, as in the first drivers of release 535; all others write 24. */
FUNCTION(int nvmlDeviceGetComputeRunningProcesses_v3(void *, unsigned *count, void *list))
{
    long processes = setting(PROCESSES);
    if (processes < 0)
        return NO_PERMISSION;
    *count = (unsigned)processes;
    memset(list, 0, (size_t)processes * 32);
    return SUCCESS;
}

/* Version, total, reserved, free, used. */
FUNCTION(int nvmlDeviceGetMemoryInfo_v2(void *, uint64_t *info))
{
    info[4] = (uint64_t)setting(MEBIBYTES) << 20;
    return SUCCESS;
}

/* NOLINTEND(misc-use-internal-linkage) */
