/* The CUDA back end: memory, lanes and the gate, over the GPUs of gpu.h. */
#include "backends/cuda/devices.h"
#include "backends/cuda/work.h"
#include "backends/host/nodes.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The driver aligns a smaller allocation to only 256 bytes. */
#define DEVICE_PAGE_BYTES (2 * MIB)

typedef struct Lane {
    Gpu *gpu;
    Queue *queue; /* nullptr while it has no work */
} Lane;

typedef struct Cuda {
    Backend backend;
    Driver driver;
    const Machine *machine;
    Gpu *gpus; /* by device; those of CPU nodes are never entered */
    Lane *lanes;
    int lane_count;

    /* Gated streams wait until this word, which counts the gate's openings, goes up. */
    _Atomic uint32_t *openings;
    bool gate_closed;
} Cuda;

static bool check(const Cuda *cuda, CUresult result, const char *action, Error *error)
{
    return driver_check(&cuda->driver, result, action, error);
}

/* Under unified addressing, every context sees the gate's word at its host address. */
static bool enter(Cuda *cuda, int device, Error *error)
{
    unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    if (!gpu_enter(&cuda->gpus[device], error))
        return false;
    if (cuda->openings)
        return true;
    void *word;
    if (!check(cuda, cuda->driver.MemHostAlloc(&word, sizeof *cuda->openings, flags), "make the gate", error))
        return false;
    cuda->openings = word;
    *cuda->openings = 0;
    return true;
}

static bool is_gpu_user(const Cuda *cuda, const Buffer *buffer, int device)
{
    return buffer->users && buffer->users[device] && machine_is_gpu(cuda->machine, device);
}

/* Access is granted from one context to all of another's memory, present and future. */
static bool grant_access(Cuda *cuda, int user, int owner, Error *error)
{
    if (!enter(cuda, owner, error) || !enter(cuda, user, error))
        return false;
    CUresult result = cuda->driver.CtxEnablePeerAccess(cuda->gpus[owner].context, 0);
    /* Going on without access would have the driver copy through the host, and we would time that. */
    if (result == CUDA_ERROR_TOO_MANY_PEERS)
        return error_set(error, "NVIDIA's driver allows a GPU no more peers (8 without NVSwitch); "
                                "name fewer GPUs in CUDA_VISIBLE_DEVICES");
    return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ||
           check(cuda, result, "reach another GPU's memory", error);
}

static bool cuda_allocate(Backend *backend, Buffer *buffer, bool *exhausted, Error *error)
{
    Cuda *cuda = (Cuda *)backend;
    *exhausted = false;
    if (buffer->pool != POOL_DEVICE || !machine_is_gpu(cuda->machine, buffer->device))
        return error_set(error, "the CUDA back end allocates only a GPU's ordinary memory");
    for (int user = 0; user < cuda->machine->device_count; user++)
        if (user != buffer->device && is_gpu_user(cuda, buffer, user) &&
            !grant_access(cuda, user, buffer->device, error))
            return false;
    if (!enter(cuda, buffer->device, error))
        return false;
    CUdeviceptr address = 0;
    CUresult result = cuda->driver.MemAlloc(&address, MAX(buffer->bytes, DEVICE_PAGE_BYTES));
    *exhausted = result == CUDA_ERROR_OUT_OF_MEMORY;
    buffer->address = address;
    buffer->host = nullptr;
    return check(cuda, result, "allocate GPU memory", error);
}

static void cuda_release(Backend *backend, Buffer *buffer)
{
    Cuda *cuda = (Cuda *)backend;
    Error ignored;
    if (enter(cuda, buffer->device, &ignored))
        cuda->driver.MemFree(buffer->address);
    buffer->address = 0;
}

/* Pinning holds for every context, but is done in one: that of a user, or else of the first GPU. */
static int pinning_gpu(const Cuda *cuda, const Buffer *buffer)
{
    for (int user = 0; user < cuda->machine->device_count; user++)
        if (is_gpu_user(cuda, buffer, user))
            return user;
    return machine_count(cuda->machine, DEVICE_CPU);
}

static bool cuda_pin(Backend *backend, Buffer *buffer, Error *error)
{
    Cuda *cuda = (Cuda *)backend;
    const Driver *driver = &cuda->driver;
    unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    if (!enter(cuda, pinning_gpu(cuda, buffer), error) ||
        !check(cuda, driver->MemHostRegister(buffer->host, buffer->bytes, flags), "pin host memory", error))
        return false;
    CUdeviceptr address;
    if (!check(cuda, driver->MemHostGetDevicePointer(&address, buffer->host, 0), "map host memory", error)) {
        driver->MemHostUnregister(buffer->host);
        return false;
    }
    buffer->address = address;
    return true;
}

/* Pinning left a context current, and any will do. */
static void cuda_unpin(Backend *backend, Buffer *buffer)
{
    ((Cuda *)backend)->driver.MemHostUnregister(buffer->host);
}

static Support cuda_supports(Backend *backend, const Work *work, Error *why_not)
{
    return cuda_work_support(((Cuda *)backend)->machine, work, why_not);
}

static Lane *lane_at(Cuda *cuda, int number)
{
    while (cuda->lane_count <= number)
        *APPEND(cuda->lanes, cuda->lane_count) = (Lane){nullptr, nullptr};
    return &cuda->lanes[number];
}

static bool hold_at_gate(const Cuda *cuda, Queue *queue, Error *error)
{
    queue->gated = true;
    queue->just_stamped = false;
    CUresult result = cuda->driver.StreamWaitValue32(queue->stream, (uintptr_t)cuda->openings,
                                                     *cuda->openings + 1, CU_STREAM_WAIT_VALUE_GEQ);
    return check(cuda, result, "hold a stream at the gate", error);
}

static bool cuda_submit(Backend *backend, int lane_number, const Work *work, Error *error)
{
    Cuda *cuda = (Cuda *)backend;
    if (!cuda_work_support(cuda->machine, work, error) || !enter(cuda, work->executor, error))
        return false;
    Gpu *gpu = &cuda->gpus[work->executor];
    Lane *lane = lane_at(cuda, lane_number);
    if (!lane->queue)
        *lane = (Lane){gpu, gpu_take_queue(gpu, lane_number, cuda->gate_closed || work->stamp_start, error)};
    Queue *queue = lane->queue;
    if (!queue || (cuda->gate_closed && !queue->gated && !hold_at_gate(cuda, queue, error)))
        return false;
    if (work->stamp_start && !gpu_stamp(gpu, queue, error))
        return false;
    queue->just_stamped = false;
    return cuda_work_enqueue(cuda->machine, gpu, queue->stream, work, error) &&
           (!work->stamp_end || gpu_stamp(gpu, queue, error));
}

static void cuda_close_gate(Backend *backend)
{
    ((Cuda *)backend)->gate_closed = true;
}

static void cuda_open_gate(Backend *backend)
{
    Cuda *cuda = (Cuda *)backend;
    cuda->gate_closed = false;
    if (cuda->openings)
        ++*cuda->openings;
    for (int i = 0; i < cuda->lane_count; i++)
        if (cuda->lanes[i].queue)
            cuda->lanes[i].queue->gated = false;
}

static Outcome cuda_wait(Backend *backend, int lane_number, int64_t deadline_ns, double *stamps_ns,
                         Error *error)
{
    Lane *lane = lane_at((Cuda *)backend, lane_number);
    if (!lane->queue)
        return OUTCOME_DONE;
    if (!gpu_enter(lane->gpu, error))
        return OUTCOME_ERROR;
    Outcome outcome = gpu_wait(lane->gpu, lane->queue, deadline_ns, stamps_ns, error);
    if (outcome == OUTCOME_DONE)
        lane->queue = nullptr;
    return outcome;
}

static void cuda_close(Backend *backend)
{
    Cuda *cuda = (Cuda *)backend;
    for (int i = 0; i < cuda->machine->device_count; i++)
        gpu_close(&cuda->gpus[i]);
    nodes_close();
    free(cuda->gpus);
    free(cuda->lanes);
    free(cuda);
}

static const BackendOps cuda_ops = {
    .exchanges = true,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .supports = cuda_supports,
    .submit = cuda_submit,
    .close_gate = cuda_close_gate,
    .open_gate = cuda_open_gate,
    .wait = cuda_wait,
};

Backend *cuda_open(const BackendOptions *options, Report *report, Error *error)
{
    hwloc_topology_t topology = nodes_open(error);
    if (!topology)
        return nullptr;
    Cuda *cuda = allocate(1, sizeof *cuda);
    cuda->backend.ops = &cuda_ops;
    cuda->machine = &report->machine;
    report->environment.backend = BACKEND_CUDA;
    bool opened = driver_open(&cuda->driver, options, &report->environment, error) &&
                  devices_discover(&cuda->driver, topology, &report->machine, error);
    if (!opened) {
        nodes_close();
        free(cuda);
        return nullptr;
    }
    cuda->gpus = allocate((size_t)report->machine.device_count, sizeof *cuda->gpus);
    for (int i = 0; i < report->machine.device_count; i++)
        cuda->gpus[i] = (Gpu){.driver = &cuda->driver, .device = &report->machine.devices[i]};
    return &cuda->backend;
}
