#include "launcher/sysfs.h"

#include <inttypes.h>

/* Doorbells of type 2, and no shared virtual memory. */
#define CAPABILITY 0x2280
#define CAPABILITY_SRAM_ECC 0x4000000

#define CACHE_OF_CPU 5
#define CACHE_OF_GPU 9

typedef struct Topology {
    World *world;
    int numbers[NODES_MAX]; /* KFD's number for each node; NONE for one that it lacks */
} Topology;

static int write_links(const Topology *topology, const Folder *node, int from, bool indirect)
{
    const SimMachine *machine = &topology->world->machine;
    Folder links = folder_make(node, indirect ? "p2p_links" : "io_links");
    int count = 0;
    for (int to = 0; to < machine->node_count; to++) {
        const KfdLink *link = &machine->links[from][to];
        if (link->type == KFD_NO_LINK || link->indirect != indirect || topology->numbers[to] == NONE)
            continue;
        Folder folder = folder_make(&links, "%d", count++);
        folder_write(&folder, "properties",
                     "type %d\nversion_major 0\nversion_minor 0\nnode_from %d\nnode_to %d\nweight %d\n"
                     "min_latency 0\nmax_latency 0\nmin_bandwidth %d\nmax_bandwidth %d\n"
                     "recommended_transfer_size 0\nflags %d\n",
                     link->type, topology->numbers[from], topology->numbers[to], link->weight, link->min_mb_s,
                     link->max_mb_s, link->flags);
    }
    return count;
}

static void write_memory(const Folder *folder, const Node *node, const Card *card)
{
    int heap = !card ? HEAP_SYSTEM : card->small_bar ? HEAP_PRIVATE : HEAP_PUBLIC;
    Folder bank = folder_make(folder, "mem_banks/0");
    folder_write(&bank, "properties",
                 "heap_type %d\nsize_in_bytes %" PRIu64 "\nflags 0\nwidth %d\nmem_clk_max %d\n", heap,
                 node->memory_bytes, card ? card->model.memory_width_bits : 72,
                 card ? card->model.memory_mhz : 3200);

    /* ROCr 5.2 finds no agents at all unless each node has a first-level cache. */
    for (int i = 0; i < 2; i++) {
        int kib = i == 0 ? 16 : card ? card->model.cache_kib : 16 * 1024;
        int level = i == 0 ? 1 : kib > 8192 ? 3 : 2;
        Folder cache = folder_make(folder, "caches/%d", i);
        folder_write(&cache, "properties",
                     "processor_id_low 0\nlevel %d\nsize %d\ncache_line_size 64\ntype %d\n", level, kib,
                     card ? CACHE_OF_GPU : CACHE_OF_CPU);
    }
}

static void write_gpu_properties(const Folder *folder, const SimMachine *machine, int index,
                                 const char *counts, bool posing)
{
    const Card *card = machine_card(machine, index);
    const GpuModel *model = &card->model;
    int version = posing ? GFX90A : model->gfx_version;
    bool wave32 = version >= 100000;
    int simd_per_cu = wave32 ? 2 : 4;
    int dies = MAX(model->dies / card->partitions, 1);
    int units = model->compute_units * dies / model->dies;
    int arrays = model->dies > 1 ? 4 * dies : units >= 32 ? 8 : 2;
    folder_write(
        folder, posing ? POSING_PREFIX "properties" : "properties",
        "cpu_cores_count 0\nsimd_count %d\n%scpu_core_id_base 0\nsimd_id_base 2147487744\n"
        "max_waves_per_simd %d\nlds_size_in_kb 64\ngds_size_in_kb 0\nnum_gws 64\nwave_front_size %d\n"
        "array_count %d\nsimd_arrays_per_engine %d\ncu_per_simd_array %d\nsimd_per_cu %d\n"
        "max_slots_scratch_cu 32\ngfx_target_version %d\nvendor_id 4098\ndevice_id %d\nlocation_id %d\n"
        "domain %d\ndrm_render_minor %d\nhive_id %" PRIu64 "\nnum_sdma_engines %d\n"
        "num_sdma_xgmi_engines %d\nnum_sdma_queues_per_engine 8\nnum_cp_queues 24\n"
        "max_engine_clk_fcompute 1700\nlocal_mem_size 0\nfw_version 92\ncapability %d\n"
        "sdma_fw_version 24\nunique_id %" PRIu64 "\nnum_xcc %d\nmax_engine_clk_ccompute 2450\n",
        units * simd_per_cu, counts, wave32 ? 16 : 8, wave32 ? 32 : 64, arrays, wave32 ? 2 : 1,
        howmany(units, arrays), simd_per_cu, version, model->device_id,
        card->bus << 8 | machine->nodes[index].partition, card->domain, machine_render_minor(machine, index),
        card->hive, model->host_engines, card_xgmi_engines(card),
        CAPABILITY | (version >= GFX90A && !wave32 ? CAPABILITY_SRAM_ECC : 0), card->unique_id, dies);
}

static void write_node(const Topology *topology, const Folder *nodes, int index)
{
    const SimMachine *machine = &topology->world->machine;
    const Card *card = machine_card(machine, index);
    Folder node = folder_make(nodes, "%d", topology->numbers[index]);
    folder_write(&node, "gpu_id", "%u\n", machine->nodes[index].gpu_id);
    folder_write(&node, "name", "%s\n", card ? "ip discovery" : "");
    write_memory(&node, &machine->nodes[index], card);

    Phrase counts;
    TEXT_FORMAT(counts.text, "mem_banks_count 1\ncaches_count 2\nio_links_count %d\np2p_links_count %d\n",
                write_links(topology, &node, index, false), write_links(topology, &node, index, true));
    if (!card) {
        folder_write(&node, "properties",
                     "cpu_cores_count %d\nsimd_count 0\n%scpu_core_id_base %d\nsimd_id_base 0\n"
                     "gfx_target_version 0\nvendor_id 0\ndevice_id 0\nlocation_id 0\ndomain 0\n"
                     "drm_render_minor 0\nhive_id 0\nmax_engine_clk_ccompute 2450\n",
                     CPUS_PER_NODE, counts.text, index * CPUS_PER_NODE);
        return;
    }
    write_gpu_properties(&node, machine, index, counts.text, false);
    if (card_needs_new_runtime(card))
        write_gpu_properties(&node, machine, index, counts.text, true);
}

/* A process has a file for every GPU, whether or not it uses it. */
static void write_other_process(const Topology *topology, const Folder *processes, int busy)
{
    const SimMachine *machine = &topology->world->machine;
    Folder process = folder_make(processes, "%d", FIRST_BUSY_PID + busy);
    for (int node = machine->cpu_count; node < machine->node_count; node++)
        if (topology->numbers[node] != NONE)
            folder_write_vram(&process, machine->nodes[node].gpu_id, node == busy ? BUSY_VRAM_BYTES : 0);
    folder_write_queue(&process, machine->nodes[busy].gpu_id, 0);
}

void sysfs_write_kfd(World *world)
{
    const SimMachine *machine = &world->machine;
    Topology topology = {.world = world};
    for (int node = 0, count = 0; node < machine->node_count; node++)
        topology.numbers[node] =
            world_card_fault(world, FAULT_MISSING, machine->nodes[node].card) ? NONE : count++;

    Folder kfd = folder_make(nullptr, "sys/devices/virtual/kfd/kfd");
    Folder kfd_class = folder_make(nullptr, "sys/class/kfd");
    folder_link(&kfd_class, "kfd", &kfd);
    Folder dev = folder_make(nullptr, "dev");
    folder_device(&dev, "kfd");

    Folder root = folder_make(&kfd, "topology");
    folder_write(&root, "generation_id", "1\n");
    folder_write(&root, "system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 1\n");
    Folder nodes = folder_make(&root, "nodes");
    Folder processes = folder_make(nullptr, KFD_PROCESSES);
    for (int node = 0; node < machine->node_count; node++) {
        if (topology.numbers[node] == NONE)
            continue;
        write_node(&topology, &nodes, node);
        if (world_fault(world, FAULT_BUSY, node, NONE))
            write_other_process(&topology, &processes, node);
    }
}
