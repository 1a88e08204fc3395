#include "hsa/copy.h"

#include "hsa/identity.h"

#include <string.h>

#define GANG_MIN_BYTES 4096
#define RECT_ELEMENT_MAX_BYTES 16

/* The end that is not the executor's own memory, if there is one. */
static int far_end(const Work *work)
{
    return work->dst_device == work->executor ? work->src_device : work->dst_device;
}

static const char *fill_obstacle(const Work *work)
{
    const KernelArgs *args = &work->args;
    /* It picks the GPU by the buffer, and for host memory that is whichever was granted it first. */
    if (work->dst_device != work->executor)
        return "the runtime fills only a GPU's own memory";
    if (args->rows != 1 && args->dst_pitch != args->width)
        return "the runtime has no pitched fill";
    if (work->value_bytes != 1 && work->value_bytes != 2 && work->value_bytes != 4)
        return "the runtime fills with values of 1, 2 or 4 bytes";
    if ((args->width * args->rows | args->dst) % 4)
        return "the runtime fills only whole 4-byte words";
    return nullptr;
}

static const char *pageable_obstacle(const Rocr *rocr, const Work *work)
{
    if (work->args.rows != 1)
        return "the runtime has no pitched copy for pageable memory";
    bool own_end = work->src_device == work->executor || work->dst_device == work->executor;
    if (!own_end || machine_is_gpu(rocr->machine, far_end(work)))
        return "the runtime copies pageable memory only to and from a GPU's own";
    return nullptr;
}

static bool has_copy_engines(const char *gfx)
{
    return identity_generation(gfx) >= 9 && !runtime_setting_is("HSA_ENABLE_SDMA", "0") &&
           (strcmp(gfx, "gfx1013") != 0 || runtime_setting_is("HSA_ENABLE_SDMA", "1"));
}

static const char *rect_obstacle(const Rocr *rocr, const Work *work)
{
    const KernelArgs *args = &work->args;
    const char *gfx = rocr_device(rocr, work->executor)->gfx;
    if (!has_copy_engines(gfx) || rocr->agents[work->executor].full_profile)
        return "a pitched copy needs the GPU's copy engines, which are not in use";
    if (!machine_is_gpu(rocr->machine, work->src_device) && !machine_is_gpu(rocr->machine, work->dst_device))
        return "the runtime has no pitched copy within host memory";
    if ((args->dst | args->src | args->dst_pitch | args->src_pitch) % 4)
        return "a pitched copy needs rows that start at multiples of 4 bytes";

    /* The engine counts a pitch in the largest elements that the alignment allows. */
    uint64_t alignment = args->dst_pitch | args->src_pitch | args->width | RECT_ELEMENT_MAX_BYTES;
    uint64_t element_bytes = alignment & -alignment;
    uint64_t pitch_max = element_bytes << (identity_generation(gfx) >= 12 ? 16 : 19);
    if (MAX(args->dst_pitch, args->src_pitch) > pitch_max || args->rows > UINT32_MAX)
        return "the pitch or the number of rows is more than the copy engine takes";
    return nullptr;
}

bool copy_blocks(const Work *work)
{
    return work->kind == WORK_FILL || (work->kind == WORK_COPY && work->pageable);
}

Support copy_support(const Rocr *rocr, const Work *work, Error *why_not)
{
    const char *obstacle = nullptr;
    if (work->kind == WORK_FILL)
        obstacle = fill_obstacle(work);
    else if (work->pageable)
        obstacle = pageable_obstacle(rocr, work);
    else if (work->args.rows != 1)
        obstacle = rect_obstacle(rocr, work);
    if (obstacle) {
        error_set(why_not, "%s", obstacle);
        return SUPPORT_NONE;
    }
    return copy_blocks(work) ? SUPPORT_BLOCKING : SUPPORT_FULL;
}

static uint32_t fill_word(const Work *work)
{
    uint32_t value = (uint32_t)work->args.pattern.even;
    if (work->value_bytes == 1)
        return (value & 0xFF) * 0x01010101U;
    return work->value_bytes == 2 ? (value & 0xFFFF) * 0x00010001U : value;
}

bool copy_run_blocking(const Rocr *rocr, const Work *work, Error *error)
{
    const Runtime *api = &rocr->api;
    const KernelArgs *args = &work->args;
    void *dst = rocr_pointer(args->dst);
    if (work->kind == WORK_FILL)
        return runtime_check(api, api->amd_memory_fill(dst, fill_word(work), args->width * args->rows / 4),
                             "fill memory", error);
    return runtime_check(api, api->memory_copy(dst, rocr_pointer(args->src), args->width),
                         "copy pageable memory", error);
}

/*
 * The two agents only choose the engine: the source's if that is a GPU, else the destination's. So a peer
 * copy that the destination is to do names them the other way round.
 */
static hsa_status_t start_linear(const Rocr *rocr, const Work *work, const hsa_signal_t *after,
                                 uint32_t after_count, hsa_signal_t done)
{
    bool from_host = work->dst_device == work->executor && !machine_is_gpu(rocr->machine, work->src_device);

    bool executor_is_source = from_host == rocr->swaps_agents;
    hsa_agent_t executor = rocr->agents[work->executor].handle;
    hsa_agent_t other = rocr->agents[far_end(work)].handle;
    return rocr->api.amd_memory_async_copy(
        rocr_pointer(work->args.dst), executor_is_source ? other : executor, rocr_pointer(work->args.src),
        executor_is_source ? executor : other, work->args.width, after_count, after, done);
}

static hsa_status_t start_rect(const Rocr *rocr, const Work *work, const hsa_signal_t *after,
                               uint32_t after_count, hsa_signal_t done)
{
    const KernelArgs *args = &work->args;
    hsa_pitched_ptr_t dst = {.base = rocr_pointer(args->dst), .pitch = args->dst_pitch};
    hsa_pitched_ptr_t src = {.base = rocr_pointer(args->src), .pitch = args->src_pitch};
    hsa_dim3_t corner = {0, 0, 0};
    hsa_dim3_t range = {(uint32_t)args->width, (uint32_t)args->rows, 1};
    hsa_amd_copy_direction_t direction = hsaDeviceToDevice;
    if (!machine_is_gpu(rocr->machine, work->src_device))
        direction = hsaHostToDevice;
    else if (!machine_is_gpu(rocr->machine, work->dst_device))
        direction = hsaDeviceToHost;
    return rocr->api.amd_memory_async_copy_rect(&dst, &corner, &src, &corner, &range,
                                                rocr->agents[work->executor].handle, direction, after_count,
                                                after, done);
}

bool copy_start(const Rocr *rocr, const Work *work, const hsa_signal_t *after, uint32_t after_count,
                hsa_signal_t done, Error *error)
{
    /* The runtime refuses an empty list that is not nullptr. */
    const hsa_signal_t *list = after_count ? after : nullptr;
    hsa_status_t status = work->args.rows == 1 ? start_linear(rocr, work, list, after_count, done)
                                               : start_rect(rocr, work, list, after_count, done);
    return runtime_check(&rocr->api, status, "start a copy", error);
}

bool copy_may_gang(const Rocr *rocr, const Work *work)
{
    return work->kind == WORK_COPY && work->args.rows == 1 && work->args.width >= GANG_MIN_BYTES &&
           rocr->agents[work->executor].ganged[far_end(work)];
}
