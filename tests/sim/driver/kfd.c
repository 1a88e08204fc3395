#include "driver/kfd.h"

#include "base/clock.h"
#include "driver/engine.h"
#include "driver/events.h"
#include "driver/numa.h"
#include "driver/process.h"
#include "driver/users.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Later versions add event ages and queues on a chosen engine. */
#define VERSION_MINOR 11

/* Not in the headers of Linux before 6.0. */
#define AVAILABLE_MEMORY_NUMBER 0x23
typedef struct AvailableMemory {
    uint64_t bytes;
    uint32_t gpu_id;
} AvailableMemory;

static _Atomic pid_t owner;

bool kfd_belongs_to_parent()
{
    return owner && owner != getpid();
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
    World *world = shared_world();
    struct kfd_process_device_apertures *list = as_pointer(args->kfd_process_device_apertures_ptr);
    uint32_t count = 0;
    for (int gpu = world->machine.cpu_count; gpu < world->machine.node_count; gpu++) {
        if (world_card_fault(world, FAULT_MISSING, world->machine.nodes[gpu].card))
            continue;
        /* A range that reaches the top of the CPU's keeps the thunk from reserving a vast part of it. */
        if (count < args->num_of_nodes)
            list[count] = (struct kfd_process_device_apertures){
                .lds_base = UINT64_C(1) << 48,
                .lds_limit = (UINT64_C(1) << 48) + UINT32_MAX,
                .scratch_base = UINT64_C(2) << 48,
                .scratch_limit = (UINT64_C(2) << 48) + UINT32_MAX,
                .gpuvm_base = 16 * MIB,
                .gpuvm_limit = (UINT64_C(1) << 47) - 1,
                .gpu_id = world->machine.nodes[gpu].gpu_id,
            };
        count++;
    }
    args->num_of_nodes = args->num_of_nodes ? MIN(count, args->num_of_nodes) : count;
    return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args)
{
    args->gpu_clock_counter = timeline_sample_ticks();
    args->cpu_clock_counter = args->system_clock_counter = args->gpu_clock_counter * TICK_NS;
    args->system_clock_freq = NS_PER_S;
    return 0;
}

static int get_available_memory(AvailableMemory *args)
{
    int gpu = machine_gpu(shared_machine(), args->gpu_id);
    if (gpu == NONE)
        return EINVAL;
    args->bytes = memory_available(gpu);
    return 0;
}

static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args)
{
    if (args->xnack_enabled > 0)
        return EPERM;
    args->xnack_enabled = 0;
    return 0;
}

static int acquire_address_space(const struct kfd_ioctl_acquire_vm_args *args)
{
    int gpu = machine_gpu(shared_machine(), args->gpu_id);
    if (gpu == NONE)
        return EINVAL;
    users_note_vram(gpu, 0);
    while (world_fault(shared_world(), FAULT_HANG_INIT, NONE, NONE))
        pause();
    owner = getpid();
    timeline_start();
    return 0;
}

/* By number alone: some arguments have grown between releases, and their size is part of the request. */
static int serve(unsigned number, void *args)
{
    switch (number) {
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
        *(struct kfd_ioctl_get_version_args *)args = (struct kfd_ioctl_get_version_args){1, VERSION_MINOR};
        return 0;
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
        return acquire_address_space(args);
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
        return get_apertures(args);
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
        return get_clock_counters(args);
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
        return set_xnack_mode(args);
    case AVAILABLE_MEMORY_NUMBER:
        return get_available_memory(args);
    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
        return memory_allocate(args);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
        engine_forget_doorbells(((struct kfd_ioctl_free_memory_of_gpu_args *)args)->handle);
        return memory_free(args);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
        return memory_map(args, true);
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
        return memory_map(args, false);
    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
        return engine_create_queue(args);
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
        return engine_destroy_queue(((struct kfd_ioctl_destroy_queue_args *)args)->queue_id);
    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
        return event_create(args);
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
        return event_destroy(((struct kfd_ioctl_destroy_event_args *)args)->event_id);
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
        return event_set(((struct kfd_ioctl_set_event_args *)args)->event_id, true);
    case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
        return event_set(((struct kfd_ioctl_reset_event_args *)args)->event_id, false);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
        return event_wait(args);
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
        return 0;
    default:
        return EINVAL;
    }
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *args = va_arg(rest, void *);
    va_end(rest);
    /* The console's requests have KFD's letter too, but no size. */
    if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || !_IOC_SIZE(request))
        return NEXT(ioctl)(fd, request, args);

    pthread_mutex_lock(&driver_lock);
    int failure = serve(_IOC_NR(request), args);
    pthread_mutex_unlock(&driver_lock);
    if (!failure)
        return 0;
    errno = failure;
    return -1;
}

/* The driver's memory is ordinary private memory, since huge pages can back that. */
EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    if (((uint64_t)offset & OFFSET_MARK_MASK) != OFFSET_OF_DRIVER)
        return NEXT(mmap)(address, bytes, protection, flags, fd, offset);
    flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *pages = NEXT(mmap)(address, bytes, protection, flags, -1, 0);
    if (pages == MAP_FAILED || !(protection & PROT_WRITE))
        return pages;
    pthread_mutex_lock(&driver_lock);
    if ((uint64_t)offset & OFFSET_OF_DOORBELLS)
        engine_adopt_doorbells((uint64_t)offset, pages, bytes);
    memory_adopt(pages);
    pthread_mutex_unlock(&driver_lock);
    return pages;
}
ALSO_CALLED(mmap64, mmap);

EXPORT int munmap(void *address, size_t bytes)
{
    numa_forget_pages((uintptr_t)address, bytes);
    return NEXT(munmap)(address, bytes);
}
