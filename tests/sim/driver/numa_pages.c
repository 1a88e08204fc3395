/* The memory-policy system calls, which libnuma, hwloc and the product all make through syscall(). */
#include "driver/numa.h"
#include "driver/process.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SYSCALL_ARGUMENTS 6

typedef struct Binding {
    uint64_t start;
    uint64_t end;
    int node;
} Binding;

/* The newest is last, and hides any that it overlaps. */
static Binding *bindings;
static atomic_int binding_count;
static pthread_mutex_t bindings_lock = PTHREAD_MUTEX_INITIALIZER;

int numa_page_node(uint64_t address, int otherwise)
{
    int node = otherwise;
    pthread_mutex_lock(&bindings_lock);
    for (int i = 0; i < binding_count; i++)
        if (bindings[i].start <= address && address < bindings[i].end)
            node = bindings[i].node;
    pthread_mutex_unlock(&bindings_lock);
    return node;
}

void numa_forget_pages(uint64_t address, uint64_t bytes)
{
    if (!binding_count)
        return;
    uint64_t end = address + bytes;
    pthread_mutex_lock(&bindings_lock);
    int kept = 0;
    for (int i = 0; i < binding_count; i++) {
        Binding binding = bindings[i];
        if (address <= binding.start)
            binding.start = MAX(binding.start, end);
        else if (end >= binding.end)
            binding.end = MIN(binding.end, address);
        if (binding.start < binding.end)
            bindings[kept++] = binding;
    }
    binding_count = kept;
    pthread_mutex_unlock(&bindings_lock);
}

static unsigned long all_nodes()
{
    return (1UL << shared_machine()->cpu_count) - 1;
}

static long bind_pages(uint64_t address, uint64_t bytes, const unsigned long *nodes)
{
    if (nodes && *nodes && !(*nodes & all_nodes())) {
        errno = EINVAL;
        return -1;
    }
    numa_forget_pages(address, bytes);
    if (nodes && *nodes) {
        pthread_mutex_lock(&bindings_lock);
        *APPEND(bindings, binding_count) = (Binding){address, address + bytes, __builtin_ctzl(*nodes)};
        pthread_mutex_unlock(&bindings_lock);
    }
    return 0;
}

static int own_page_node(uint64_t address)
{
    return numa_page_node(address, numa_current_cpu() / CPUS_PER_NODE);
}

static long get_policy(int *mode, unsigned long *nodes, size_t node_bits, uint64_t address, long flags)
{
    if (mode)
        *mode = flags & MPOL_F_NODE ? own_page_node(address) : MPOL_DEFAULT;
    if (nodes) {
        memset(nodes, 0, node_bits / 8);
        *nodes = flags & MPOL_F_MEMS_ALLOWED ? all_nodes() : 0;
    }
    return 0;
}

static long move_pages(size_t count, const uint64_t *pages, const int *nodes, int *status)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    for (size_t i = 0; i < count; i++) {
        if (nodes)
            bind_pages(pages[i] / page_bytes * page_bytes, page_bytes, &(unsigned long){1UL << nodes[i]});
        status[i] = own_page_node(pages[i]);
    }
    return 0;
}

EXPORT long syscall(long number, ...)
{
    union {
        long number;
        void *pointer;
    } given[SYSCALL_ARGUMENTS];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        given[i].number = va_arg(rest, long);
    va_end(rest);

    switch (number) {
    case SYS_mbind:
        return bind_pages(given[0].number, given[1].number, given[3].pointer);
    case SYS_set_mempolicy:
        return 0;
    case SYS_get_mempolicy:
        return get_policy(given[0].pointer, given[1].pointer, given[2].number, given[3].number,
                          given[4].number);
    case SYS_move_pages:
        return move_pages(given[1].number, given[2].pointer, given[3].pointer, given[4].pointer);
    default:
        return NEXT(syscall)(number, given[0].number, given[1].number, given[2].number, given[3].number,
                             given[4].number, given[5].number);
    }
}
