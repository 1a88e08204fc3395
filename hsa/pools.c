#include "hsa/pools.h"

#include "hsa/links.h"

#include <stdlib.h>

static hsa_amd_memory_pool_t choose_pool(const Rocr *rocr, const Buffer *buffer)
{
    const Pools *pools = &rocr->agents[buffer->device].pools;
    hsa_amd_memory_pool_t none = {};
    hsa_amd_memory_pool_t coherent = pools->fine.handle ? pools->fine : pools->kernarg;
    bool gpu = machine_is_gpu(rocr->machine, buffer->device);
    switch (buffer->pool) {
    case POOL_HOST:
        return gpu ? none : coherent;
    case POOL_HOST_COARSE:
        return gpu ? none : pools->coarse.handle ? pools->coarse : coherent;
    case POOL_DEVICE:
        return gpu ? pools->coarse : none;
    case POOL_DEVICE_FINE:
        return gpu ? pools->fine : none;
    default:
        return none;
    }
}

static bool needs_grant(const Rocr *rocr, int user, int owner)
{
    if (machine_is_gpu(rocr->machine, owner))
        return user != owner;
    return machine_is_gpu(rocr->machine, user) && !rocr->agents[user].full_profile;
}

/* The register is nullptr where the driver does not map it, as for a virtual function. */
static void find_flush_register(Rocr *rocr, int user, int owner)
{
    hsa_amd_hdp_flush_t registers = {};
    if (machine_is_gpu(rocr->machine, owner) && machine_link(rocr->machine, user, owner)->type == LINK_PCIE &&
        runtime_query(&rocr->api, rocr->agents[owner].handle, HSA_AMD_AGENT_INFO_HDP_FLUSH, &registers))
        rocr->agents[owner].flush_register = registers.HDP_MEM_FLUSH_CNTL;
}

/* Not read back, which upsets some platforms: PCIe lets neither a doorbell nor a read overtake the write. */
void pools_flush_host_path(const Rocr *rocr, int gpu)
{
    if (!rocr->agents[gpu].flush_register)
        return;
    atomic_thread_fence(memory_order_seq_cst);
    *rocr->agents[gpu].flush_register = 1;
    atomic_thread_fence(memory_order_seq_cst);
}

/* A grant replaces the one before, so all users are named at once. It does not itself refuse any of them. */
static bool grant(Rocr *rocr, const Buffer *buffer, hsa_amd_memory_pool_t pool, Error *error)
{
    hsa_agent_t *agents = allocate((size_t)rocr->machine->device_count, sizeof *agents);
    uint32_t count = 0;
    bool granted = true;
    for (int user = 0; granted && buffer->users && user < rocr->machine->device_count; user++) {
        if (!buffer->users[user] || !needs_grant(rocr, user, buffer->device))
            continue;
        agents[count++] = rocr->agents[user].handle;
        find_flush_register(rocr, user, buffer->device);
        if (!links_may_access(rocr, user, pool))
            granted = error_set(error, "%s cannot reach this memory of %s",
                                device_label(rocr_device(rocr, user)).text,
                                device_label(rocr_device(rocr, buffer->device)).text);
    }
    if (granted && count)
        granted = runtime_check(
            &rocr->api,
            rocr->api.amd_agents_allow_access(count, agents, nullptr, rocr_pointer(buffer->address)),
            "share a buffer with the devices that use it", error);
    free(agents);
    return granted;
}

static bool cpu_may_touch(const Rocr *rocr, const Buffer *buffer)
{
    bool may = !machine_is_gpu(rocr->machine, buffer->device);
    for (int cpu = 0; buffer->users && cpu < machine_count(rocr->machine, DEVICE_CPU); cpu++)
        may |= buffer->users[cpu];
    return may;
}

static bool allocate_from(Rocr *rocr, hsa_amd_memory_pool_t pool, Buffer *buffer, bool *exhausted,
                          Error *error)
{
    Phrase owner = device_label(rocr_device(rocr, buffer->device));
    *exhausted = false;
    if (!pool.handle)
        return error_set(error, "%s has no memory of that kind", owner.text);
    if (!buffer->bytes)
        return error_set(error, "a buffer cannot be empty");

    void *memory = nullptr;
    hsa_status_t status = rocr->api.amd_memory_pool_allocate(pool, buffer->bytes, 0, &memory);
    *exhausted = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION;
    if (*exhausted)
        return error_set(error, "%s has no room for %s", owner.text, text_bytes(buffer->bytes).text);
    if (!runtime_check(&rocr->api, status, "allocate a buffer", error))
        return false;

    buffer->address = (uintptr_t)memory;
    buffer->host = cpu_may_touch(rocr, buffer) ? memory : nullptr;
    if (grant(rocr, buffer, pool, error))
        return true;
    pools_release(&rocr->backend, buffer);
    return false;
}

bool pools_allocate(Backend *backend, Buffer *buffer, bool *exhausted, Error *error)
{
    Rocr *rocr = rocr_of(backend);
    return allocate_from(rocr, choose_pool(rocr, buffer), buffer, exhausted, error);
}

void pools_release(Backend *backend, Buffer *buffer)
{
    if (buffer->address)
        rocr_of(backend)->api.amd_memory_pool_free(rocr_pointer(buffer->address));
    buffer->address = 0;
    buffer->host = nullptr;
}

void *pools_allocate_arguments(Rocr *rocr, int gpu, size_t bytes, Error *error)
{
    bool users[DEVICES_MAX] = {false};
    users[gpu] = true;
    Buffer buffer = {.device = MAX(rocr_device(rocr, gpu)->nearest_cpu, 0), .bytes = bytes, .users = users};
    bool exhausted = false;
    allocate_from(rocr, rocr->agents[buffer.device].pools.kernarg, &buffer, &exhausted, error);
    return buffer.host;
}
