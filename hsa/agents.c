#include "hsa/agents.h"

#include "hsa/code.h"
#include "hsa/identity.h"
#include "model/gpu_model.h"

#include <stdlib.h>
#include <string.h>

#define NAME_BYTES 64
#define APU_PROPERTY 2 /* the header's value of 1 is the index of this bit */

typedef struct AgentList {
    hsa_agent_t *handles;
    int count;
} AgentList;

typedef struct PoolSearch {
    const Runtime *api;
    Pools pools;
} PoolSearch;

/* A 32-bit attribute, or UNKNOWN. */
static int64_t number(const Rocr *rocr, hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    return runtime_query(&rocr->api, agent, attribute, &value) ? (int64_t)value : UNKNOWN;
}

/* "" where the runtime has none. */
static Phrase words(const Rocr *rocr, hsa_agent_t agent, int attribute)
{
    char value[NAME_BYTES] = "";
    Phrase phrase = {""};
    if (runtime_query(&rocr->api, agent, attribute, value))
        TEXT_FORMAT(phrase.text, "%.*s", NAME_BYTES, value);
    return phrase;
}

static hsa_status_t list_agent(hsa_agent_t agent, void *data)
{
    AgentList *list = data;
    *APPEND(list->handles, list->count) = agent;
    return HSA_STATUS_SUCCESS;
}

/* Pools are told apart by their flags alone: their order and number differ between versions. */
static hsa_status_t sort_pool(hsa_amd_memory_pool_t pool, void *data)
{
    PoolSearch *search = data;
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GROUP;
    search->api->amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_STATUS_SUCCESS;

    uint32_t flags = 0;
    bool allowed = false;
    size_t bytes = 0;
    search->api->amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    search->api->amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allowed);
    search->api->amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &bytes);

    Pools *pools = &search->pools;
    hsa_amd_memory_pool_t *slot = nullptr;
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
        slot = &pools->kernarg;
    else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
        slot = &pools->fine;
    else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
        slot = &pools->coarse;
    if (!slot || slot->handle || !allowed)
        return HSA_STATUS_SUCCESS;

    /* Fine-grained VRAM is closed to peers outside the hive that can reach the coarse pool. */
    if (!pools->linked.handle || slot == &pools->coarse)
        pools->linked = pool;
    /* Allocating from an empty pool succeeds, on some other node. */
    if (bytes) {
        *slot = pool;
        pools->bytes = MAX(pools->bytes, bytes);
    }
    return HSA_STATUS_SUCCESS;
}

static int64_t last_cache_bytes(const Rocr *rocr, hsa_agent_t agent)
{
    uint32_t levels[4] = {};
    runtime_query(&rocr->api, agent, HSA_AGENT_INFO_CACHE_SIZE, levels);
    /* A first level alone means that the driver does not list the others. */
    for (size_t i = COUNT_OF(levels) - 1; i > 0; i--)
        if (levels[i])
            return levels[i];
    return UNKNOWN;
}

static void describe_gpu(const Rocr *rocr, Agent *agent, Device *device)
{
    hsa_agent_t handle = agent->handle;
    TEXT_SET(device->gfx, words(rocr, handle, HSA_AGENT_INFO_NAME).text);
    Phrase uuid = words(rocr, handle, HSA_AMD_AGENT_INFO_UUID);
    if (strcmp(uuid.text, "GPU-XX") != 0)
        TEXT_SET(device->uuid, uuid.text);

    uint8_t properties[8] = {};
    runtime_query(&rocr->api, handle, AGENT_INFO_MEMORY_PROPERTIES, properties);
    agent->full_profile = number(rocr, handle, HSA_AGENT_INFO_PROFILE) == HSA_PROFILE_FULL;
    device->integrated =
        agent->full_profile || (properties[0] & APU_PROPERTY) || gfx_is_integrated(device->gfx);

    uint64_t free_bytes = 0;
    if (runtime_query(&rocr->api, handle, AGENT_INFO_MEMORY_AVAIL, &free_bytes))
        device->free_bytes = (int64_t)MIN(free_bytes, agent->pools.bytes);
    device->compute_units = (int)number(rocr, handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
    device->cache_bytes = last_cache_bytes(rocr, handle);
    device->kfd_gpu_id = number(rocr, handle, AGENT_INFO_DRIVER_UID);
    device->memory_gb_s = identity_memory_gb_s(device, number(rocr, handle, HSA_AMD_AGENT_INFO_MEMORY_WIDTH),
                                               number(rocr, handle, HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY));
    device->has_kernels = code_is_built_for(device->gfx);
    device->has_fine_memory = agent->pools.fine.handle != 0;
    device->runtime_index = machine_count(rocr->machine, DEVICE_GPU) - 1;
    identity_place(rocr->machine, device, (uint32_t)MAX(number(rocr, handle, HSA_AMD_AGENT_INFO_DOMAIN), 0),
                   (uint32_t)number(rocr, handle, HSA_AMD_AGENT_INFO_BDFID));
}

/* The host back end adds cores and caches: ROCr counts threads that we may not use, and one die's cache. */
static void describe_cpu(const Rocr *rocr, const Agent *agent, Device *device)
{
    /* The runtime binds this node's memory to the NUMA node of the same number. */
    device->numa_node = (int)number(rocr, agent->handle, HSA_AGENT_INFO_NODE);
    device->has_kernels = true;
}

static void add_device(Rocr *rocr, hsa_agent_t handle, DeviceKind kind)
{
    PoolSearch search = {.api = &rocr->api};
    rocr->api.amd_agent_iterate_memory_pools(handle, sort_pool, &search);
    Device *device = machine_add_device(rocr->machine, kind);
    Agent *agent = &rocr->agents[device->index];
    *agent = (Agent){.handle = handle, .pools = search.pools};

    TEXT_SET(device->name, words(rocr, handle, HSA_AMD_AGENT_INFO_PRODUCT_NAME).text);
    if (!device->name[0])
        TEXT_SET(device->name, words(rocr, handle, HSA_AGENT_INFO_NAME).text);
    device->memory_bytes = (int64_t)agent->pools.bytes;
    if (kind == DEVICE_GPU)
        describe_gpu(rocr, agent, device);
    else
        describe_cpu(rocr, agent, device);
}

static int count_type(const Rocr *rocr, const AgentList *list, hsa_device_type_t type)
{
    int count = 0;
    for (int i = 0; i < list->count; i++)
        count += number(rocr, list->handles[i], HSA_AGENT_INFO_DEVICE) == type;
    return count;
}

static void add_type(Rocr *rocr, const AgentList *list, hsa_device_type_t type, DeviceKind kind)
{
    for (int i = 0; i < list->count; i++)
        if (number(rocr, list->handles[i], HSA_AGENT_INFO_DEVICE) == type)
            add_device(rocr, list->handles[i], kind);
}

bool agents_discover(Rocr *rocr, Error *error)
{
    AgentList list = {};
    bool found =
        runtime_check(&rocr->api, rocr->api.iterate_agents(list_agent, &list), "list the devices", error);
    if (found && !count_type(rocr, &list, HSA_DEVICE_TYPE_CPU))
        found = error_set(error, "the ROCm runtime could not read the driver's list of devices");
    if (found && !count_type(rocr, &list, HSA_DEVICE_TYPE_GPU))
        found = error_set(error, "the ROCm runtime shows no GPU");
    if (found) {
        rocr->agents = allocate((size_t)list.count, sizeof(Agent));
        add_type(rocr, &list, HSA_DEVICE_TYPE_CPU, DEVICE_CPU);
        add_type(rocr, &list, HSA_DEVICE_TYPE_GPU, DEVICE_GPU);
    }
    free(list.handles);
    return found;
}
