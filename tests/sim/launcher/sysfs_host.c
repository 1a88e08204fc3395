#include "launcher/sysfs.h"

#include <inttypes.h>

#define CPU_NAME "AMD EPYC (simulated)"
#define LOCAL_DISTANCE 10

static Phrase range(int first, int count)
{
    Phrase list;
    TEXT_FORMAT(list.text, "%d", first);
    if (count > 1)
        TEXT_APPEND(list.text, "-%d", first + count - 1);
    return list;
}

static Phrase mask(int first, int count)
{
    Phrase bits;
    TEXT_FORMAT(bits.text, "%08" PRIx64, ((UINT64_C(1) << count) - 1) << first);
    return bits;
}

Phrase sysfs_cpu_list(int first, int count)
{
    return range(first * CPUS_PER_NODE, count * CPUS_PER_NODE);
}

Phrase sysfs_cpu_mask(int first, int count)
{
    return mask(first * CPUS_PER_NODE, count * CPUS_PER_NODE);
}

static void write_cache(const Folder *cpu, int index, int level, int kib, int first_cpu, int cpus)
{
    Folder cache = folder_make(cpu, "cache/index%d", index);
    folder_write(&cache, "level", "%d\n", level);
    folder_write(&cache, "type", "%s\n", level == 1 ? "Data" : "Unified");
    folder_write(&cache, "size", "%dK\n", kib);
    folder_write(&cache, "coherency_line_size", "64\n");
    folder_write(&cache, "shared_cpu_map", "%s\n", mask(first_cpu, cpus).text);
    folder_write(&cache, "shared_cpu_list", "%s\n", range(first_cpu, cpus).text);
}

static void write_cpu(const SimMachine *machine, const Folder *node_folder, int index)
{
    int node = index / CPUS_PER_NODE;
    int socket = machine->nodes[node].socket;
    uint64_t socket_cpus = 0;
    for (int other = 0; other < machine->cpu_count * CPUS_PER_NODE; other++)
        socket_cpus |= (uint64_t)(machine->nodes[other / CPUS_PER_NODE].socket == socket) << other;

    Folder cpu = folder_make(nullptr, "sys/devices/system/cpu/cpu%d", index);
    folder_link(node_folder, folder_name(&cpu), &cpu);
    folder_link(&cpu, folder_name(node_folder), node_folder);
    Folder topology = folder_make(&cpu, "topology");
    folder_write(&topology, "physical_package_id", "%d\n", socket);
    folder_write(&topology, "core_id", "%d\n", index);
    folder_write(&topology, "core_cpus", "%s\n", mask(index, 1).text);
    folder_write(&topology, "thread_siblings", "%s\n", mask(index, 1).text);
    folder_write(&topology, "thread_siblings_list", "%d\n", index);
    folder_write(&topology, "package_cpus", "%08" PRIx64 "\n", socket_cpus);
    folder_write(&topology, "core_siblings", "%08" PRIx64 "\n", socket_cpus);
    write_cache(&cpu, 0, 1, 32, index, 1);
    write_cache(&cpu, 1, 3, 16 * 1024, node * CPUS_PER_NODE, CPUS_PER_NODE);
}

static void write_node(const SimMachine *machine, int index)
{
    Folder node = folder_make(nullptr, "sys/devices/system/node/node%d", index);
    folder_write(&node, "cpulist", "%s\n", sysfs_cpu_list(index, 1).text);
    folder_write(&node, "cpumap", "%s\n", sysfs_cpu_mask(index, 1).text);
    uint64_t kib = machine->nodes[index].memory_bytes / KIB;
    folder_write(&node, "meminfo",
                 "Node %d MemTotal:       %" PRIu64 " kB\nNode %d MemFree:        %" PRIu64 " kB\n", index,
                 kib, index, kib / 8 * 7);
    Phrase distances = {""};
    for (int to = 0; to < machine->cpu_count; to++)
        TEXT_APPEND(distances.text, "%s%d", to ? " " : "",
                    to == index ? LOCAL_DISTANCE : machine->links[index][to].weight);
    folder_write(&node, "distance", "%s\n", distances.text);
    for (int i = 0; i < CPUS_PER_NODE; i++)
        write_cpu(machine, &node, index * CPUS_PER_NODE + i);
}

static void write_kernel(const SimMachine *machine)
{
    char cpuinfo[CPU_NODES_MAX * CPUS_PER_NODE * 192] = "";
    for (int cpu = 0; cpu < machine->cpu_count * CPUS_PER_NODE; cpu++)
        TEXT_APPEND(cpuinfo,
                    "processor\t: %d\nvendor_id\t: AuthenticAMD\nmodel name\t: " CPU_NAME "\n"
                    "physical id\t: %d\ncore id\t\t: %d\napicid\t\t: %d\nflags\t\t: fpu sse sse2\n\n",
                    cpu, machine->nodes[cpu / CPUS_PER_NODE].socket, cpu, cpu);
    Folder proc = folder_make(nullptr, "proc");
    folder_write(&proc, "cpuinfo", "%s", cpuinfo);
    folder_write(&proc, "cmdline", "ro iommu=pt\n");
    folder_write(&proc, "modules", "amdgpu 15208448 0 - Live 0x0000000000000000\n");

    Folder module = folder_make(nullptr, "sys/module/amdgpu");
    folder_write(&module, "initstate", "live\n");
    Folder parameters = folder_make(&module, "parameters");
    folder_write(&parameters, "pcie_p2p", "Y\n");

    Folder dmi = folder_make(nullptr, "sys/devices/virtual/dmi/id");
    folder_write(&dmi, "sys_vendor", "kfd-sim\n");
    folder_write(&dmi, "product_name", "Simulated server\n");
    Folder dmi_class = folder_make(nullptr, "sys/class/dmi");
    folder_link(&dmi_class, "id", &dmi);
}

void sysfs_write_host(const SimMachine *machine)
{
    Folder cpus = folder_make(nullptr, "sys/devices/system/cpu");
    Folder nodes = folder_make(nullptr, "sys/devices/system/node");
    static const char *const cpu_lists[] = {"online", "possible", "present"};
    static const char *const node_lists[] = {"online", "possible", "has_cpu"};
    for (size_t i = 0; i < COUNT_OF(cpu_lists); i++) {
        folder_write(&cpus, cpu_lists[i], "%s\n", sysfs_cpu_list(0, machine->cpu_count).text);
        folder_write(&nodes, node_lists[i], "%s\n", range(0, machine->cpu_count).text);
    }
    for (int node = 0; node < machine->cpu_count; node++)
        write_node(machine, node);
    write_kernel(machine);
}
