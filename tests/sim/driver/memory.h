/* The buffers that the thunk has allocated: where their bytes are, and which GPUs may touch them. */
#pragma once

#include "kernels/kernels.h"
#include "world/machine.h"

#include <linux/kfd_ioctl.h>

/* Set in every offset that the driver gives out for mmap, and in no real file's. */
#define OFFSET_OF_DRIVER (UINT64_C(0x5A) << 54)
#define OFFSET_MARK_MASK (~UINT64_C(0) << 54)

typedef struct Span {
    uint64_t address;
    uint64_t bytes;
} Span;

/* A part of a buffer that stands for a pattern which has not been written out. See contents.h. */
typedef struct Extent {
    Span span;
    Pattern pattern;
} Extent;

typedef struct Buffer {
    Span span;   /* as GPUs see it */
    char *bytes; /* as the simulator does; nullptr until they are needed */
    bool owns_bytes;
    int node;
    bool is_vram;
    bool cpu_granted;
    bool written_over_pcie;
    bool mapped[NODES_MAX];
    Extent *extents;
    int extent_count;
} Buffer;

/* The ioctls. Each returns 0 or an errno. */
int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args);
int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args, bool mapped);

uint64_t memory_available(int gpu);

/* The register that flushes the GPU's host data path. It holds what was last written to it. */
volatile uint32_t *memory_flush_register(int gpu);

/* The program has mapped these pages for the CPU, so a buffer at their address lives in them. */
void memory_adopt(void *pages);

/* The buffer that holds the whole span, or nullptr. */
Buffer *memory_find(Span span);

/* The same, if the GPU may touch it. */
Buffer *memory_find_for(int gpu, Span span);

/* Where an address inside the buffer lies in this process. */
char *memory_bytes(Buffer *buffer, uint64_t address);

bool spans_overlap(Span a, Span b);
bool span_holds(Span outer, Span inner);

/* The thunk and ROCr pass their pointers as integers. */
void *as_pointer(uint64_t address);
