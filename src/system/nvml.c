#include "system/nvml.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define LIBRARY "libnvidia-ml.so.1"
#define PROCESSES_MAX 64

/* On an H100 at most 21 MiB of a listed process's own go unlisted, and a context takes 520. */
static constexpr int64_t UNLISTED_BYTES_IDLE = 64 * MIB;

/* The little that we use of NVML's interface, as it stands from driver 510 on. */
enum { SUCCESS = 0, INSUFFICIENT_SIZE = 7 };
enum { SHARED_MODE = 0 };
#define NOT_AVAILABLE UINT64_MAX

typedef struct PciInfo {
    char short_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
} PciInfo;

typedef struct ProcessInfo {
    unsigned pid;
    uint64_t bytes;
    unsigned gpu_instance, compute_instance;
} ProcessInfo;

typedef struct MemoryInfo {
    unsigned version; /* the struct's size, and its revision from bit 24 */
    uint64_t total, reserved, free, used;
} MemoryInfo;

static struct {
    bool ready;
    int (*init)();
    const char *(*describe)(int status);
    int (*count)(unsigned *count);
    int (*handle)(unsigned index, void **gpu);
    int (*name)(void *gpu, char *text, unsigned size);
    int (*uuid)(void *gpu, char *text, unsigned size);
    int (*pci)(void *gpu, PciInfo *info);
    int (*display)(void *gpu, int *active);
    int (*compute_mode)(void *gpu, int *mode);
    int (*processes)(void *gpu, unsigned *count, ProcessInfo *list);
    int (*memory)(void *gpu, MemoryInfo *info);
} nvml;

static const Field gpu_fields[] = {
    FIELD(NvmlGpu, name),      FIELD(NvmlGpu, bdf),       FIELD(NvmlGpu, uuid),
    FIELD(NvmlGpu, display),   FIELD(NvmlGpu, processes), FIELD(NvmlGpu, unlisted_bytes),
    FIELD(NvmlGpu, exclusive),
};
static const Record gpu_record = RECORD(NvmlGpu, gpu_fields);
static const Field survey_fields[] = {LIST(NvmlSurvey, gpus, gpu_count, &gpu_record)};
const Record nvml_survey_record = RECORD(NvmlSurvey, survey_fields);

static bool load(Error *error)
{
    const struct {
        const char *name;
        void *place;
    } symbols[] = {
        {"nvmlInit_v2", &nvml.init},
        {"nvmlErrorString", &nvml.describe},
        {"nvmlDeviceGetCount_v2", &nvml.count},
        {"nvmlDeviceGetHandleByIndex_v2", &nvml.handle},
        {"nvmlDeviceGetName", &nvml.name},
        {"nvmlDeviceGetUUID", &nvml.uuid},
        {"nvmlDeviceGetPciInfo_v3", &nvml.pci},
        {"nvmlDeviceGetDisplayActive", &nvml.display},
        {"nvmlDeviceGetComputeMode", &nvml.compute_mode},
        {"nvmlDeviceGetComputeRunningProcesses_v3", &nvml.processes},
        {"nvmlDeviceGetMemoryInfo_v2", &nvml.memory},
    };
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *symbol = library ? dlsym(library, symbols[i].name) : nullptr;
        if (!symbol)
            return error_set(error, "cannot load NVML: %s", dlerror());
        memcpy(symbols[i].place, &symbol, sizeof symbol);
    }
    int status = nvml.init();
    nvml.ready = status == SUCCESS;
    return nvml.ready || error_set(error, "cannot start NVML: %s", nvml.describe(status));
}

/* Memory is read before and after, so that what a listed process takes or frees is not laid to another. */
static void read_users(void *handle, NvmlGpu *gpu)
{
    MemoryInfo memory = {.version = sizeof memory | 2U << 24};
    MemoryInfo after = memory;
    /* Drivers 535.43 to 535.86 write entries of 32 bytes. The count and the first entry still hold. */
    ProcessInfo list[2 * PROCESSES_MAX];
    unsigned count = PROCESSES_MAX;
    bool sized = nvml.memory(handle, &memory) == SUCCESS;
    int status = nvml.processes(handle, &count, list);
    sized &= nvml.memory(handle, &after) == SUCCESS;
    memory.used = MIN(memory.used, after.used);
    if (status == SUCCESS || status == INSUFFICIENT_SIZE)
        gpu->processes = (int)count;
    for (unsigned i = 0; status == SUCCESS && i < count; i++) {
        sized &= list[i].bytes != NOT_AVAILABLE;
        memory.used -= MIN(list[i].bytes, memory.used);
    }
    if (sized && status == SUCCESS)
        gpu->unlisted_bytes = (int64_t)memory.used;
}

bool nvml_survey(NvmlSurvey *survey, Error *error)
{
    *survey = (NvmlSurvey){};
    if (!nvml.ready && !load(error))
        return false;
    unsigned count = 0;
    int status = nvml.count(&count);
    for (unsigned i = 0; i < count; i++) {
        void *handle;
        PciInfo pci;
        if (nvml.handle(i, &handle) != SUCCESS || nvml.pci(handle, &pci) != SUCCESS)
            continue; /* hidden from us, or lost */
        NvmlGpu *gpu = APPEND(survey->gpus, survey->gpu_count);
        record_init(&gpu_record, gpu);
        TEXT_FORMAT(gpu->bdf, "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
        Phrase text;
        if (nvml.name(handle, text.text, sizeof text.text) == SUCCESS)
            TEXT_SET(gpu->name, text.text);
        if (nvml.uuid(handle, text.text, sizeof text.text) == SUCCESS)
            TEXT_SET(gpu->uuid, text.text);
        int active = 0;
        gpu->display = nvml.display(handle, &active) == SUCCESS && active;
        int mode = SHARED_MODE;
        gpu->exclusive = nvml.compute_mode(handle, &mode) == SUCCESS && mode != SHARED_MODE;
        read_users(handle, gpu);
    }
    return status == SUCCESS || error_set(error, "NVML cannot count the GPUs: %s", nvml.describe(status));
}

const NvmlGpu *nvml_find(const NvmlSurvey *survey, const char *bdf)
{
    for (int i = 0; i < survey->gpu_count; i++)
        if (strcmp(survey->gpus[i].bdf, bdf) == 0)
            return &survey->gpus[i];
    return nullptr;
}

/* A desktop holds memory too, and is no job. */
bool nvml_in_use(const NvmlGpu *gpu, int ours)
{
    return gpu->processes > ours || (!gpu->display && gpu->unlisted_bytes > UNLISTED_BYTES_IDLE);
}

static struct {
    bool begun;
    pthread_t thread;
    NvmlSurvey survey;
} early;

static void *survey_early(void *survey)
{
    Error ignored;
    (void)nvml_survey(survey, &ignored);
    return nullptr;
}

void nvml_begin_survey()
{
    early.begun = early.begun || pthread_create(&early.thread, nullptr, survey_early, &early.survey) == 0;
}

void nvml_mark_busy(Machine *machine)
{
    if (early.begun)
        pthread_join(early.thread, nullptr);
    else
        survey_early(&early.survey);
    early.begun = false;
    for (Device *device = machine->devices; device < machine->devices + machine->device_count; device++) {
        const NvmlGpu *gpu = nvml_find(&early.survey, device->bdf);
        device->busy = gpu && nvml_in_use(gpu, 0);
    }
    record_free(&nvml_survey_record, &early.survey);
}
