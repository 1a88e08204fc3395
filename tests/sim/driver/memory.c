#include "driver/memory.h"

#include "driver/numa.h"
#include "driver/process.h"
#include "driver/users.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define DRIVER_RESERVED_BYTES (16 * MIB)

/* ROCr takes VRAM for itself in blocks of this size, and cannot start without. */
#define RUNTIME_BLOCK_BYTES (2 * MIB)

/* In order of address, which is also a buffer's handle. */
static Buffer **buffers;
static int buffer_count;

static uint64_t held_bytes;
static uint64_t vram_bytes[NODES_MAX];
static uint64_t register_pages[NODES_MAX];

bool spans_overlap(Span a, Span b)
{
    return a.bytes && b.bytes && a.address < b.address + b.bytes && b.address < a.address + a.bytes;
}

bool span_holds(Span outer, Span inner)
{
    return inner.address >= outer.address && inner.bytes <= outer.bytes &&
           inner.address - outer.address <= outer.bytes - inner.bytes;
}

void *as_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* How many buffers start at or below the address. */
static int count_up_to(uint64_t address)
{
    int low = 0;
    for (int high = buffer_count; low < high;) {
        int middle = (low + high) / 2;
        if (buffers[middle]->span.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Buffer *memory_find(Span span)
{
    int count = count_up_to(span.address);
    return count && span_holds(buffers[count - 1]->span, span) ? buffers[count - 1] : nullptr;
}

Buffer *memory_find_for(int gpu, Span span)
{
    Buffer *buffer = memory_find(span);
    return buffer && buffer->mapped[gpu] ? buffer : nullptr;
}

char *memory_bytes(Buffer *buffer, uint64_t address)
{
    if (!buffer->bytes) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        buffer->bytes = mmap(nullptr, buffer->span.bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
        buffer->owns_bytes = true;
        if (buffer->bytes == MAP_FAILED)
            unsupported("no room on the host for %s of GPU memory", text_bytes(buffer->span.bytes).text);
    }
    return buffer->bytes + (address - buffer->span.address);
}

void memory_adopt(void *pages)
{
    Buffer *buffer = memory_find((Span){(uintptr_t)pages, 1});
    if (buffer && !buffer->bytes)
        buffer->bytes = as_pointer(buffer->span.address);
}

uint64_t memory_available(int gpu)
{
    return shared_machine()->nodes[gpu].memory_bytes - DRIVER_RESERVED_BYTES - vram_bytes[gpu];
}

volatile uint32_t *memory_flush_register(int gpu)
{
    return as_pointer(register_pages[gpu]);
}

static void count_allocation(uint64_t bytes)
{
    Ledger *ledger = &shared_world()->ledger;
    ledger->bytes_allocated += bytes;
    held_bytes += bytes;
    uint64_t peak = ledger->peak_bytes_allocated;
    while (peak < held_bytes &&
           !atomic_compare_exchange_weak(&ledger->peak_bytes_allocated, &peak, held_bytes)) {
    }
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
    int gpu = machine_gpu(shared_machine(), args->gpu_id);
    if (gpu == NONE || !args->size || memory_find((Span){args->va_addr, 1}))
        return EINVAL;
    bool is_vram = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
    bool exhausted = world_fault(shared_world(), FAULT_OOM, gpu, NONE);
    if (is_vram && args->size > (exhausted ? RUNTIME_BLOCK_BYTES : memory_available(gpu)))
        return ENOMEM;

    Buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (Buffer){.span = {args->va_addr, args->size}, .node = is_vram ? gpu : 0, .is_vram = is_vram};
    if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
        buffer->bytes = as_pointer(args->mmap_offset);
        buffer->node = numa_page_node(args->mmap_offset, 0);
    }
    if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP)
        register_pages[gpu] = args->va_addr;
    int at = count_up_to(args->va_addr);
    buffers = grow((void *)buffers, (size_t)buffer_count, sizeof(Buffer *));
    memmove((void *)&buffers[at + 1], (void *)&buffers[at], (size_t)(buffer_count++ - at) * sizeof(Buffer *));
    buffers[at] = buffer;

    if (is_vram)
        users_note_vram(gpu, vram_bytes[gpu] += args->size);
    count_allocation(args->size);
    args->handle = args->va_addr;
    args->mmap_offset = OFFSET_OF_DRIVER;
    return 0;
}

int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args)
{
    Buffer *buffer = memory_find((Span){args->handle, 1});
    if (!buffer)
        return EINVAL;
    int after = count_up_to(args->handle);
    memmove((void *)&buffers[after - 1], (void *)&buffers[after],
            (size_t)(buffer_count-- - after) * sizeof(Buffer *));

    held_bytes -= buffer->span.bytes;
    if (buffer->is_vram)
        users_note_vram(buffer->node, vram_bytes[buffer->node] -= buffer->span.bytes);
    if (buffer->owns_bytes)
        munmap(buffer->bytes, buffer->span.bytes);
    free(buffer->extents);
    free(buffer);
    return 0;
}

int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args, bool mapped)
{
    const SimMachine *machine = shared_machine();
    Buffer *buffer = memory_find((Span){args->handle, 1});
    const uint32_t *gpu_ids = as_pointer(args->device_ids_array_ptr);
    for (; args->n_success < args->n_devices; args->n_success++) {
        int gpu = machine_gpu(machine, gpu_ids[args->n_success]);
        if (!buffer || gpu == NONE)
            return EINVAL;
        if (mapped && buffer->is_vram && gpu != buffer->node &&
            machine->links[gpu][buffer->node].type == KFD_NO_LINK)
            return EINVAL;
        buffer->mapped[gpu] = mapped;
    }
    return 0;
}
