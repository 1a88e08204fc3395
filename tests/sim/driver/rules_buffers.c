/* The rules about buffers: who was granted them, and where they end. */
#include "driver/process.h"
#include "driver/rules.h"

#include <inttypes.h>
#include <string.h>

typedef struct Allocation {
    Span span;
    hsa_amd_memory_pool_t pool;
    hsa_agent_t granted[NODES_MAX];
    uint32_t granted_count;
} Allocation;

static Allocation *allocations;
static int allocation_count;

static Allocation *find_allocation(uint64_t address)
{
    for (int i = 0; i < allocation_count; i++)
        if (span_holds(allocations[i].span, (Span){address, 1}))
            return &allocations[i];
    return nullptr;
}

/* A copy of the record, for use without the lock. Its span is empty if the address is in no pool's buffer. */
static Allocation allocation_at(uint64_t address)
{
    pthread_mutex_lock(&driver_lock);
    const Allocation *found = find_allocation(address);
    Allocation allocation = found ? *found : (Allocation){};
    pthread_mutex_unlock(&driver_lock);
    return allocation;
}

static hsa_amd_memory_pool_access_t pool_access(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
    RUNTIME(hsa_amd_agent_memory_pool_get_info)(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    return access;
}

void rules_note_allocation(Span span, hsa_amd_memory_pool_t pool)
{
    pthread_mutex_lock(&driver_lock);
    *APPEND(allocations, allocation_count) = (Allocation){.span = span, .pool = pool};
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_grant(uint64_t address, const hsa_agent_t *agents, uint32_t count)
{
    Allocation known = allocation_at(address);
    if (!known.span.bytes)
        return;
    if (address != known.span.address)
        violation("grant", "a grant names 0x%" PRIx64 ", which is not the start of its buffer", address);
    for (uint32_t i = 0; i < count; i++)
        if (pool_access(agents[i], known.pool) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
            violation("grant", "a grant names an agent that can never reach the buffer at 0x%" PRIx64,
                      address);

    pthread_mutex_lock(&driver_lock);
    rules_check_not_in_flight(known.span, "granted anew");
    Allocation *allocation = find_allocation(address);
    if (allocation && count) {
        allocation->granted_count = MIN(count, NODES_MAX);
        memcpy(allocation->granted, agents, allocation->granted_count * sizeof *agents);
    }
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_release(uint64_t address)
{
    pthread_mutex_lock(&driver_lock);
    Allocation *allocation = find_allocation(address);
    if (allocation) {
        rules_check_not_in_flight(allocation->span, "freed");
        *allocation = allocations[--allocation_count];
    }
    pthread_mutex_unlock(&driver_lock);
}

static bool is_granted(const Allocation *allocation, hsa_agent_t agent)
{
    for (uint32_t i = 0; i < allocation->granted_count; i++)
        if (allocation->granted[i].handle == agent.handle)
            return true;
    return pool_access(agent, allocation->pool) == HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
}

/* Small buffers share a block and its grants, which hides these mistakes from the driver. */
void rules_check_span(Span span, hsa_agent_t executor)
{
    Allocation allocation = allocation_at(span.address);
    if (!allocation.span.bytes)
        return;
    if (!span_holds(allocation.span, span))
        violation("bounds", "%" PRIu64 " bytes at 0x%" PRIx64 " pass the end of their buffer", span.bytes,
                  span.address);
    if (executor.handle && !is_granted(&allocation, executor))
        violation("grant",
                  "the last grant of the buffer at 0x%" PRIx64 " does not name the GPU that copies it",
                  allocation.span.address);
}

void rules_check_fill(Span span, uint32_t word)
{
    if (span.address % sizeof word)
        violation("fill", "a fill at 0x%" PRIx64 " is not aligned to a word", span.address);
    rules_check_span(span, (hsa_agent_t){});
    pthread_mutex_lock(&driver_lock);
    const Buffer *buffer = memory_find(span);
    if (buffer && !memchr(buffer->mapped, true, sizeof buffer->mapped) && word != (word & 0xFF) * 0x01010101U)
        violation("fill", "ROCr writes only the low byte of 0x%08x to memory that no GPU was granted", word);
    pthread_mutex_unlock(&driver_lock);
}

void rules_forget_allocations()
{
    allocation_count = 0;
}
