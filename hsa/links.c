#include "hsa/links.h"
#include "model/route.h"

#include <limits.h>

/* KFD's weight between two parts of one package. */
#define WEIGHT_IN_PACKAGE 13

bool links_may_access(const Rocr *rocr, int device, hsa_amd_memory_pool_t pool)
{
    hsa_amd_memory_pool_access_t access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    rocr->api.amd_agent_memory_pool_get_info(rocr->agents[device].handle, pool,
                                             HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    return access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

/* The runtime folds every path into one hop. With none, it would give zeros, which read as HyperTransport. */
static bool query_hop(const Rocr *rocr, const Link *link, hsa_amd_memory_pool_link_info_t *hop)
{
    hsa_agent_t agent = rocr->agents[link->src].handle;
    hsa_amd_memory_pool_t pool = rocr->agents[link->dst].pools.linked;
    uint32_t hops = 0;
    rocr->api.amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS,
                                             &hops);
    return hops == 1 && rocr->api.amd_agent_memory_pool_get_info(
                            agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, hop) == HSA_STATUS_SUCCESS;
}

/* ROCr may give two engines to a link between partitions, and one for each xGMI link to a direct peer. */
static bool may_gang(const hsa_amd_memory_pool_link_info_t *hop)
{
    if (hop->numa_distance == WEIGHT_DIRECT)
        return hop->min_bandwidth && hop->max_bandwidth / hop->min_bandwidth > 1;
    return hop->numa_distance == WEIGHT_IN_PACKAGE || hop->numa_distance == WEIGHT_DIRECT_PARTITIONED;
}

/* Nothing reports ganging, but it came in 6.0, and so did this attribute. */
static bool runtime_gangs(const Rocr *rocr, int gpu)
{
    hsa_agent_t cpu;
    return !runtime_setting_is("HSA_ENABLE_SDMA_GANG", "0") && !runtime_setting_is("HSA_ENABLE_SDMA", "0") &&
           runtime_query(&rocr->api, rocr->agents[gpu].handle, AGENT_INFO_NEAREST_CPU, &cpu);
}

static void describe_link(Rocr *rocr, Link *link)
{
    Agent *from = &rocr->agents[link->src];
    hsa_amd_memory_pool_t pool = rocr->agents[link->dst].pools.linked;
    bool from_gpu = machine_is_gpu(rocr->machine, link->src);
    bool to_gpu = machine_is_gpu(rocr->machine, link->dst);
    if (!pool.handle)
        return;
    link->access = links_may_access(rocr, link->src, pool) || (from->full_profile && !to_gpu);

    hsa_amd_memory_pool_link_info_t hop = {};
    if (!query_hop(rocr, link, &hop)) {
        if (link->access)
            link->type = from_gpu ? LINK_MEMORY : LINK_CPU;
        return;
    }
    /* A path through two sockets may carry the type of the link between them, yet it ends in PCIe. */
    bool xgmi = hop.link_type == HSA_AMD_LINK_INFO_TYPE_XGMI;
    link->type = !from_gpu && !to_gpu ? LINK_CPU : xgmi ? LINK_XGMI : LINK_PCIE;
    link->weight = (int)hop.numa_distance;
    if (hop.max_bandwidth)
        link->nominal_gb_s = hop.max_bandwidth / 1000.0;
    from->ganged[link->dst] = from_gpu && to_gpu && xgmi && may_gang(&hop) && runtime_gangs(rocr, link->src);
}

/* The first CPU node of the least weight, or UNKNOWN. */
static int nearest_node(const Machine *machine, int device, bool needs_memory)
{
    int nearest = UNKNOWN;
    int least = INT_MAX;
    for (int cpu = 0; cpu < machine_count(machine, DEVICE_CPU); cpu++) {
        const Link *link = machine_link(machine, device, cpu);
        int weight = link->weight == UNKNOWN ? INT_MAX - 1 : link->weight;
        if (link->access && weight < least && (!needs_memory || machine->devices[cpu].memory_bytes)) {
            nearest = cpu;
            least = weight;
        }
    }
    return nearest;
}

static void attach_to_host(Machine *machine, Device *gpu)
{
    int node = nearest_node(machine, gpu->index, false);
    if (node == UNKNOWN)
        return;
    gpu->numa_node = machine->devices[node].numa_node;
    const Link *home = machine_link(machine, gpu->index, node);
    gpu->integrated |= home->type == LINK_XGMI && home->weight == WEIGHT_IN_PACKAGE;

    /* Behind a small BAR the driver lists no link from a CPU, but the GPU's reads still cross that wire. */
    for (int cpu = 0; cpu < machine_count(machine, DEVICE_CPU); cpu++) {
        const Link *up = machine_link(machine, gpu->index, cpu);
        Link *down = machine_link(machine, cpu, gpu->index);
        if (down->type == LINK_NONE)
            link_copy_wire(down, up);
    }
}

void links_discover(Rocr *rocr)
{
    Machine *machine = rocr->machine;
    machine_init_links(machine);
    for (int src = 0; src < machine->device_count; src++) {
        rocr->agents[src].ganged = allocate((size_t)machine->device_count, sizeof(bool));
        for (int dst = 0; dst < machine->device_count; dst++)
            if (src != dst)
                describe_link(rocr, machine_link(machine, src, dst));
        machine->devices[src].nearest_cpu = nearest_node(machine, src, true);
    }
    for (int i = machine_count(machine, DEVICE_CPU); i < machine->device_count; i++)
        attach_to_host(machine, &machine->devices[i]);
}
