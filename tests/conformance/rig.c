#include "tests/conformance/rig.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WAIT_NS (30 * NS_PER_S)

Rig rig;

bool rig_open(BackendKind kind, Error *error)
{
    static const BackendOptions options = {.lanes_per_gpu = GATED_WORK_MAX};
    rig = (Rig){.seed = 1};
    report_init(&rig.report);
    if (kind != BACKEND_HOST) {
        rig.backend = (kind == BACKEND_HSA ? hsa_open : cuda_open)(&options, &rig.report, error);
        if (!rig.backend)
            return false;
    }
    rig.host = host_open(&options, &rig.report, error);
    if (!rig.host)
        return false;
    if (kind == BACKEND_HOST)
        rig.backend = rig.host;
    int first = rig_on_gpu() ? machine_count(&rig.report.machine, DEVICE_CPU) : 0;
    rig.cpu = MAX(rig_device(first)->nearest_cpu, 0);
    rig.executor = rig_on_gpu() ? first : rig.cpu;
    return true;
}

void rig_close()
{
    if (rig_on_gpu())
        rig.backend->ops->close(rig.backend);
    rig.host->ops->close(rig.host);
    report_free(&rig.report);
}

const Device *rig_device(int index)
{
    return &rig.report.machine.devices[index];
}

bool rig_on_gpu()
{
    return rig.backend != rig.host;
}

uint64_t rig_random(uint64_t bound)
{
    return random_below(&rig.seed, bound);
}

static bool is_pinned_later(const Buffer *buffer)
{
    return rig.backend->ops->pin && (buffer->pool == POOL_HOST || buffer->pool == POOL_HOST_COARSE);
}

static Backend *owner_of(const Buffer *buffer)
{
    return buffer->pool == POOL_PAGEABLE || is_pinned_later(buffer) ? rig.host : rig.backend;
}

Buffer rig_allocate(int device, Pool pool, uint64_t bytes, int user, int other_user)
{
    bool *users = allocate((size_t)rig.report.machine.device_count, sizeof *users);
    users[user] = users[other_user] = true;
    Buffer buffer = {.device = device, .pool = pool, .bytes = bytes, .users = users};
    Backend *owner = owner_of(&buffer);
    bool exhausted = false;
    SUCCEED(owner->ops->allocate(owner, &buffer, &exhausted, &error));
    if (is_pinned_later(&buffer))
        SUCCEED(rig.backend->ops->pin(rig.backend, &buffer, &error));
    return buffer;
}

void rig_release(Buffer *buffer)
{
    if (is_pinned_later(buffer))
        rig.backend->ops->unpin(rig.backend, buffer);
    owner_of(buffer)->ops->release(owner_of(buffer), buffer);
    free((void *)buffer->users);
}

Work rig_work(WorkKind kind, KernelId kernel, const Buffer *dst, const Buffer *src, uint64_t bytes)
{
    return (Work){
        .kind = kind,
        .kernel = kernel,
        .args = {.dst = dst ? dst->address : 0, .src = src ? src->address : 0, .width = bytes, .rows = 1},
        .executor = rig.executor,
        .src_device = src ? src->device : rig.executor,
        .dst_device = dst ? dst->device : rig.executor,
        .pageable = (dst && dst->pool == POOL_PAGEABLE) || (src && src->pool == POOL_PAGEABLE),
    };
}

Support rig_support(const Work *work)
{
    Error why_not = {""};
    Support support = rig.backend->ops->supports(rig.backend, work, &why_not);
    assert_true(support != SUPPORT_NONE || why_not.message[0]);
    return support;
}

void rig_need_kernels()
{
    if (!rig_device(rig.executor)->has_kernels)
        skip();
}

void rig_submit(int lane, const Work *work)
{
    SUCCEED(rig.backend->ops->submit(rig.backend, lane, work, &error));
}

void rig_wait(int lane, double *stamps_ns)
{
    SUCCEED(rig.backend->ops->wait(rig.backend, lane, clock_deadline_ns() + WAIT_NS, stamps_ns, &error) ==
            OUTCOME_DONE);
}

void rig_run(const Work *work)
{
    rig_submit(0, work);
    rig_wait(0, nullptr);
}

/* Moves a whole buffer's bytes in or out. GPU memory is reached through a copy by its own GPU. */
static void exchange(const Buffer *buffer, uint8_t *bytes, bool inward)
{
    if (!machine_is_gpu(&rig.report.machine, buffer->device)) {
        memcpy(inward ? buffer->host : bytes, inward ? bytes : buffer->host, buffer->bytes);
        return;
    }
    Buffer stage = rig_allocate(rig.cpu, POOL_HOST, buffer->bytes, rig.cpu, buffer->device);
    Work work =
        rig_work(WORK_COPY, KERNEL_COPY, inward ? buffer : &stage, inward ? &stage : buffer, buffer->bytes);
    work.executor = buffer->device;
    if (inward)
        exchange(&stage, bytes, true);
    rig_run(&work);
    if (!inward)
        exchange(&stage, bytes, false);
    rig_release(&stage);
}

Area area_create(int device, Pool pool, uint64_t bytes, int user)
{
    Area area = {rig_allocate(device, pool, bytes, user, device), allocate(bytes, 1)};
    for (uint64_t i = 0; i < bytes; i++)
        area.model[i] = (uint8_t)rig_random(256);
    area_store(&area);
    return area;
}

Area area_on_host(uint64_t bytes)
{
    return area_create(rig.cpu, POOL_HOST, bytes, rig.executor);
}

Area area_on_executor(uint64_t bytes)
{
    return area_create(rig.executor, rig_on_gpu() ? POOL_DEVICE : POOL_HOST, bytes, rig.executor);
}

void area_destroy(Area *area)
{
    rig_release(&area->buffer);
    free(area->model);
}

void area_store(const Area *area)
{
    exchange(&area->buffer, area->model, true);
}

void area_load(const Area *area)
{
    exchange(&area->buffer, area->model, false);
}

void area_verify(const Area *area)
{
    uint8_t *found = allocate(area->buffer.bytes, 1);
    exchange(&area->buffer, found, false);
    uint64_t at = 0;
    while (at < area->buffer.bytes && found[at] == area->model[at])
        at++;
    unsigned byte = at < area->buffer.bytes ? found[at] : 0;
    free(found);
    if (at < area->buffer.bytes)
        fail_msg("byte %" PRIu64 " on %s is %#x, not %#x", at,
                 device_label(rig_device(area->buffer.device)).text, byte, area->model[at]);
}
