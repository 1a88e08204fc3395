/* The HSA back end: starting and stopping the runtime, and the table of operations. */
#include "hsa/agents.h"
#include "hsa/channel.h"
#include "hsa/code.h"
#include "hsa/copy.h"
#include "hsa/events.h"
#include "hsa/lanes.h"
#include "hsa/links.h"
#include "hsa/pools.h"
#include "hsa/signals.h"

#include <stdlib.h>

static void close_backend(Backend *backend)
{
    Rocr *rocr = rocr_of(backend);
    for (int i = 0; rocr->agents && i < rocr->machine->device_count; i++) {
        channel_destroy_all(rocr, i);
        code_unload(rocr, i);
        free(rocr->agents[i].ganged);
    }
    lanes_destroy(rocr);
    rocr->api.shut_down();
    free(rocr->agents);
    free(rocr);
}

/* The runtime checks no access: it would take the work, and the GPU would fault. */
static bool reaches(const Rocr *rocr, int gpu, int device, Error *why_not)
{
    return machine_link(rocr->machine, gpu, device)->access ||
           error_set(why_not, "%s cannot reach the memory of %s", device_label(rocr_device(rocr, gpu)).text,
                     device_label(rocr_device(rocr, device)).text);
}

static Support supports(Backend *backend, const Work *work, Error *why_not)
{
    Rocr *rocr = rocr_of(backend);
    if (!machine_is_gpu(rocr->machine, work->executor)) {
        error_set(why_not, "the HSA back end runs work only on GPUs");
        return SUPPORT_NONE;
    }
    if (!reaches(rocr, work->executor, work->src_device, why_not) ||
        !reaches(rocr, work->executor, work->dst_device, why_not))
        return SUPPORT_NONE;
    if (work->kind != WORK_KERNEL)
        return copy_support(rocr, work, why_not);
    return code_load(rocr, work->executor, why_not) ? SUPPORT_FULL : SUPPORT_NONE;
}

static bool submit(Backend *backend, int lane, const Work *work, Error *error)
{
    /* The runtime would accept it, and never signal its end. */
    if (work->kind == WORK_COPY && !(work->args.width && work->args.rows))
        return error_set(error, "a copy cannot be empty");
    return supports(backend, work, error) != SUPPORT_NONE &&
           lanes_submit(rocr_of(backend), lane, work, error);
}

static const BackendOps operations = {
    .wants_tuning = true,
    .close = close_backend,
    .allocate = pools_allocate,
    .release = pools_release,
    .supports = supports,
    .submit = submit,
    .close_gate = lanes_close_gate,
    .open_gate = lanes_open_gate,
    .wait = lanes_wait,
};

/* The status says nothing of the cause: nearly every failure to reach the driver reads "out of resources". */
static bool start_runtime(Rocr *rocr, Report *report, Error *error)
{
    if (!runtime_load(&rocr->api, report, error))
        return false;
    /* ROCr 6 would reserve 140 MiB of scratch on every GPU, busy or not, and our kernels use none. */
    setenv("HSA_SCRATCH_SINGLE_LIMIT", "0", 0);
    hsa_status_t status = rocr->api.init();
    return status == HSA_STATUS_SUCCESS ||
           error_set(error, "the ROCm runtime could not start the GPU driver (HSA status %#x)",
                     (unsigned)status);
}

/* Needs no options: queues are made as lanes come to need them. */
Backend *hsa_open(const BackendOptions *, Report *report, Error *error)
{
    Rocr *rocr = allocate(1, sizeof *rocr);
    rocr->backend.ops = &operations;
    rocr->machine = &report->machine;
    rocr->swaps_agents = runtime_setting_is("HSA_REV_COPY_DIR", "1");
    report->environment.backend = BACKEND_HSA;
    if (!start_runtime(rocr, report, error)) {
        free(rocr);
        return nullptr;
    }
    if (!agents_discover(rocr, error) || !events_watch(rocr, error) || !signals_start(rocr, error) ||
        !lanes_start(rocr, error)) {
        close_backend(&rocr->backend);
        return nullptr;
    }
    links_discover(rocr);
    return &rocr->backend;
}
