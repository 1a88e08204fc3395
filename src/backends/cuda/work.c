#include "backends/cuda/work.h"

#include "backends/grid.h"

/* CU_DEVICE_ATTRIBUTE_MAX_PITCH, on every GPU that these drivers serve. */
#define PITCH_MAX INT32_MAX

/* Enough to fill PCIe 5 x16. */
#define PCIE_READ_GROUPS 40U
#define PCIE_WRITE_GROUPS 10U

/* Both ways at once. Requests to read share a direction with writes, and more of them only wait longer. */
#define PCIE_EXCHANGE_GROUPS 32U

#define HOPPER 90

#define ITEM_BYTES 32
#define FILL_ITEM_BYTES 64

static bool is_supported(const Machine *machine, const Work *work, Error *why_not)
{
    const Device *executor = &machine->devices[work->executor];
    const KernelArgs *args = &work->args;
    if (executor->kind != DEVICE_GPU)
        return error_set(why_not, "%s is not a GPU", device_label(executor).text);
    if (work->kind == WORK_KERNEL)
        return executor->has_kernels ||
               error_set(why_not, "this build has no kernels for %s; build it with clang 17 or later",
                         executor->gfx);
    if (args->rows > 1 && MAX(args->src_pitch, args->dst_pitch) > PITCH_MAX)
        return error_set(why_not, "NVIDIA's driver takes no pitch of 2 GiB or more");
    if (work->kind == WORK_COPY)
        return true;
    unsigned unit = work->value_bytes;
    if (unit != 1 && unit != 2 && unit != 4)
        return error_set(why_not, "NVIDIA's driver fills only with values of 1, 2 or 4 bytes");
    if (args->width % unit || (args->rows > 1 && args->dst_pitch % unit))
        return error_set(why_not, "NVIDIA's driver fills only whole, aligned values");
    return true;
}

Support cuda_work_support(const Machine *machine, const Work *work, Error *why_not)
{
    if (!is_supported(machine, work, why_not))
        return SUPPORT_NONE;
    /* The calling thread does these copies, or part of them (the driver API's "synchronization behavior"). */
    bool within_host =
        !machine_is_gpu(machine, work->src_device) && !machine_is_gpu(machine, work->dst_device);
    return work->kind == WORK_COPY && (work->pageable || within_host) ? SUPPORT_BLOCKING : SUPPORT_FULL;
}

/* With unified addressing the driver knows whose memory each address is. */
static CUresult copy(const Driver *driver, CUstream stream, const KernelArgs *args)
{
    if (args->rows == 1)
        return driver->MemcpyAsync(args->dst, args->src, args->width, stream);
    CUDA_MEMCPY2D region = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = args->src,
        .srcPitch = args->src_pitch,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = args->dst,
        .dstPitch = args->dst_pitch,
        .WidthInBytes = args->width,
        .Height = args->rows,
    };
    return driver->Memcpy2DAsync(&region, stream);
}

static CUresult fill(const Driver *driver, CUstream stream, const KernelArgs *args, unsigned value_bytes)
{
    uint64_t value = args->pattern.even;
    size_t count = args->width / value_bytes;
    if (args->rows == 1) {
        if (value_bytes == 1)
            return driver->MemsetD8Async(args->dst, (uint8_t)value, count, stream);
        if (value_bytes == 2)
            return driver->MemsetD16Async(args->dst, (uint16_t)value, count, stream);
        return driver->MemsetD32Async(args->dst, (uint32_t)value, count, stream);
    }
    if (value_bytes == 1)
        return driver->MemsetD2D8Async(args->dst, args->dst_pitch, (uint8_t)value, count, args->rows, stream);
    if (value_bytes == 2)
        return driver->MemsetD2D16Async(args->dst, args->dst_pitch, (uint16_t)value, count, args->rows,
                                        stream);
    return driver->MemsetD2D32Async(args->dst, args->dst_pitch, (uint32_t)value, count, args->rows, stream);
}

static bool is_pcie_host(const Machine *machine, const Work *work, int device)
{
    return !machine_is_gpu(machine, device) &&
           machine_link(machine, work->executor, device)->type == LINK_PCIE;
}

/* Tuned on Hopper. */
static unsigned count_groups(const Machine *machine, const Work *work)
{
    bool crosses_link = work->src_device != work->executor || work->dst_device != work->executor;
    bool only_moves =
        work->kernel == KERNEL_COPY || work->kernel == KERNEL_PATTERN || work->kernel == KERNEL_STRIDED;
    /* Many short groups sweep the memory in order, which beats a loop by 5%. A tally costs more. */
    if (!crosses_link && only_moves)
        return grid_groups_to_cover(
            work, work->kernel == KERNEL_PATTERN && work->args.rows == 1 ? FILL_ITEM_BYTES : ITEM_BYTES);
    unsigned groups = grid_groups(work, crosses_link, machine->devices[work->executor].compute_units);
    bool reads_host = is_pcie_host(machine, work, work->src_device);
    if (work->kernel != KERNEL_COPY || !(reads_host || is_pcie_host(machine, work, work->dst_device)))
        return groups;
    if (work->back_dst)
        return MIN(groups, PCIE_EXCHANGE_GROUPS);
    return MIN(groups, reads_host ? PCIE_READ_GROUPS : PCIE_WRITE_GROUPS);
}

/*
 * From Hopper on, a launch may start as soon as the groups of the one before have exited, without waiting for
 * their writes to be flushed ("programmatic dependent launch"). That saves a repeated fill about 1 us.
 */
static CUresult start_kernel(const Gpu *gpu, CUfunction kernel, unsigned groups, CUstream stream,
                             void **parameters, [[maybe_unused]] bool early)
{
#if CUDA_VERSION >= 11080
    if (early && gpu->driver->LaunchKernelEx && gpu->module.capability >= HOPPER) {
        CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                     .value.programmaticStreamSerializationAllowed = 1};
        CUlaunchConfig config = {groups, 1, 1, KERNEL_GROUP_ITEMS, 1, 1, 0, stream, &overlap, 1};
        return gpu->driver->LaunchKernelEx(&config, kernel, parameters, nullptr);
    }
#endif
    return gpu->driver->LaunchKernel(kernel, groups, 1, 1, KERNEL_GROUP_ITEMS, 1, 1, 0, stream, parameters,
                                     nullptr);
}

static bool launch(const Machine *machine, Gpu *gpu, CUstream stream, const Work *work, Error *error)
{
    const Driver *driver = gpu->driver;
    if (!gpu->module.exchange && !module_load(driver, gpu->device, &gpu->module, error))
        return false;
    unsigned groups = count_groups(machine, work);
    KernelArgs args = work->args;
    args.items = (uint64_t)groups * KERNEL_GROUP_ITEMS;
    KernelArgs back = args;
    back.dst = work->back_dst;
    back.src = work->back_src;
    void *parameters[] = {&args, &back}; /* the driver reads as many as the kernel takes */
    CUfunction kernel = work->back_dst ? gpu->module.exchange : gpu->module.kernels[work->kernel];
    bool early = work->repeats_last && work->kernel == KERNEL_PATTERN;
    CUresult result = start_kernel(gpu, kernel, groups, stream, parameters, early);
    return driver_check(driver, result, "start a kernel", error);
}

bool cuda_work_enqueue(const Machine *machine, Gpu *gpu, CUstream stream, const Work *work, Error *error)
{
    const Driver *driver = gpu->driver;
    if (work->kind == WORK_KERNEL)
        return launch(machine, gpu, stream, work, error);
    if (work->kind == WORK_COPY)
        return driver_check(driver, copy(driver, stream, &work->args), "start a copy", error);
    return driver_check(driver, fill(driver, stream, &work->args, work->value_bytes), "start a fill", error);
}
