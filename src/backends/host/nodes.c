#include "backends/host/nodes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Reading it takes a file or more for each processor and cache, so the open back ends share it. */
static hwloc_topology_t shared_topology;
static int holders;

static hwloc_topology_t load(Error *error)
{
    /* Plugins load GPU runtimes of their own, and only this variable stops them. */
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) {
        error_set(error, "cannot start hwloc: %s", strerror(errno));
        return nullptr;
    }
    /* The x86 component visits every processor in turn, to learn what Linux has already said. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    /* No cpuset allows a node without memory, and yet it is part of the machine. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) != 0) {
        error_set(error, "cannot read the machine's NUMA nodes: %s", strerror(errno));
        hwloc_topology_destroy(topology);
        return nullptr;
    }
    return topology;
}

hwloc_topology_t nodes_open(Error *error)
{
    if (holders == 0)
        shared_topology = load(error);
    holders += shared_topology != nullptr;
    return shared_topology;
}

void nodes_close()
{
    if (--holders == 0)
        hwloc_topology_destroy(shared_topology);
}

hwloc_obj_t nodes_find(hwloc_topology_t topology, int numa_node)
{
    return numa_node < 0 ? nullptr : hwloc_get_numanode_obj_by_os_index(topology, (unsigned)numa_node);
}

/* The first processor on each core of `within` that the cpuset and our affinity allow. */
static hwloc_bitmap_t usable_cores(hwloc_topology_t topology, hwloc_const_bitmap_t within)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(topology, set, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(set, set, hwloc_topology_get_allowed_cpuset(topology));
    hwloc_bitmap_and(set, set, within);
    for (int id = hwloc_bitmap_first(set); id >= 0; id = hwloc_bitmap_next(set, id)) {
        hwloc_obj_t processor = hwloc_get_pu_obj_by_os_index(topology, (unsigned)id);
        hwloc_obj_t core =
            processor ? hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, processor) : nullptr;
        if (core) {
            hwloc_bitmap_andnot(set, set, core->cpuset);
            hwloc_bitmap_set(set, (unsigned)id);
        }
    }
    return set;
}

hwloc_bitmap_t nodes_processors(hwloc_topology_t topology, int numa_node, bool *own)
{
    hwloc_obj_t node = nodes_find(topology, numa_node);
    hwloc_bitmap_t set = node ? usable_cores(topology, node->cpuset) : hwloc_bitmap_alloc();
    *own = !hwloc_bitmap_iszero(set);
    if (*own)
        return set;
    hwloc_bitmap_free(set);
    set = usable_cores(topology, hwloc_topology_get_topology_cpuset(topology));
    if (hwloc_bitmap_iszero(set))
        hwloc_bitmap_set(set, 0);
    return set;
}

/* All the caches of the last level that serve a node: an EPYC has one on each die. */
static int64_t last_cache_bytes(hwloc_topology_t topology, hwloc_const_bitmap_t processors)
{
    for (hwloc_obj_type_t type = HWLOC_OBJ_L5CACHE; type >= HWLOC_OBJ_L2CACHE; type--) {
        int64_t bytes = 0;
        hwloc_obj_t cache = nullptr;
        while ((cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, processors, type, cache)))
            bytes += (int64_t)cache->attr->cache.size;
        if (bytes)
            return bytes;
    }
    return UNKNOWN;
}

void nodes_describe(hwloc_topology_t topology, Device *device)
{
    hwloc_obj_t node = nodes_find(topology, device->numa_node);
    if (!node)
        return;
    if (device->compute_units == UNKNOWN) {
        hwloc_bitmap_t cores = usable_cores(topology, node->cpuset);
        device->compute_units = hwloc_bitmap_weight(cores);
        hwloc_bitmap_free(cores);
    }
    if (device->cache_bytes == UNKNOWN)
        device->cache_bytes = last_cache_bytes(topology, node->cpuset);
}

/* UNKNOWN if the kernel publishes no distances, as on a machine with one node. */
static int distance(hwloc_topology_t topology, const Device *from, const Device *to)
{
    unsigned count = 1;
    struct hwloc_distances_s *matrix;
    if (hwloc_distances_get_by_type(topology, HWLOC_OBJ_NUMANODE, &count, &matrix,
                                    HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) != 0 ||
        count == 0)
        return UNKNOWN;
    hwloc_uint64_t there;
    hwloc_uint64_t back;
    int failed = hwloc_distances_obj_pair_values(matrix, nodes_find(topology, from->numa_node),
                                                 nodes_find(topology, to->numa_node), &there, &back);
    hwloc_distances_release(topology, matrix);
    return failed ? UNKNOWN : (int)there;
}

static int nearest_with_memory(hwloc_topology_t topology, const Machine *machine, const Device *device)
{
    if (device->memory_bytes != 0)
        return device->index;
    int nearest = UNKNOWN;
    int least = 0;
    for (int i = 0; i < machine->device_count; i++) {
        int weight = distance(topology, device, &machine->devices[i]);
        if (machine->devices[i].memory_bytes != 0 && (nearest == UNKNOWN || weight < least)) {
            nearest = i;
            least = weight;
        }
    }
    return nearest;
}

static void add_device(hwloc_topology_t topology, hwloc_obj_t node, Machine *machine)
{
    Device *device = machine_add_device(machine, DEVICE_CPU);
    hwloc_obj_t package =
        hwloc_get_next_obj_covering_cpuset_by_type(topology, node->cpuset, HWLOC_OBJ_PACKAGE, nullptr);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    TEXT_SET(device->name, model ? model : "CPU");
    device->package = package ? (int)package->logical_index : UNKNOWN;
    device->numa_node = (int)node->os_index;
    bool allowed = hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(topology), node->os_index);
    device->memory_bytes = allowed ? (int64_t)node->attr->numanode.local_memory : 0;
    device->has_kernels = true;
    nodes_describe(topology, device);
}

void nodes_add_devices(hwloc_topology_t topology, Machine *machine)
{
    hwloc_const_nodeset_t nodes = hwloc_topology_get_topology_nodeset(topology);
    for (int id = hwloc_bitmap_first(nodes); id >= 0; id = hwloc_bitmap_next(nodes, id))
        add_device(topology, nodes_find(topology, id), machine);
    for (int i = 0; i < machine->device_count; i++)
        machine->devices[i].nearest_cpu = nearest_with_memory(topology, machine, &machine->devices[i]);
}

void nodes_add_links(hwloc_topology_t topology, Machine *machine)
{
    int count = machine_count(machine, DEVICE_CPU);
    for (int src = 0; src < count; src++) {
        for (int dst = 0; dst < count; dst++) {
            if (src == dst)
                continue;
            Link *link = machine_link(machine, src, dst);
            link->type = LINK_CPU;
            link->access = true;
            link->weight = distance(topology, &machine->devices[src], &machine->devices[dst]);
        }
    }
}
