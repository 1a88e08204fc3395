#include "system/numa.h"

#include <stdlib.h>
#include <string.h>

int numa_list_cpu_nodes(const Folder *root, int **nodes)
{
    Folder folder = folder_enter(root, "sys/devices/system/node");
    Listing listing;
    int count = 0;
    *nodes = nullptr;
    folder_list(&folder, &listing);
    for (int i = 0; i < listing.count && count < DEVICES_MAX / 2; i++) {
        int number = numbered_name(listing.names[i], "node");
        Folder node = folder_enter(&folder, "%s", listing.names[i]);
        char cpus[ATTRIBUTE_SIZE];
        if (number != UNKNOWN && folder_read(&node, "cpulist", cpus, sizeof cpus) && cpus[0])
            *APPEND(*nodes, count) = number;
    }
    listing_free(&listing);
    return count;
}

int64_t numa_meminfo_bytes(const char *meminfo, int node, const char *key)
{
    Phrase line;
    TEXT_FORMAT(line.text, "Node %d %s", node, key);
    int64_t kib = keyed_int64(meminfo, node == UNKNOWN ? key : line.text);
    return kib == UNKNOWN || kib > INT64_MAX >> 16 ? UNKNOWN : kib * (int64_t)KIB;
}

static void describe_cpu(const Folder *root, Device *cpu)
{
    Folder node = folder_enter(root, "sys/devices/system/node/node%d", cpu->numa_node);
    char text[ATTRIBUTE_SIZE];
    if (folder_read(&node, "cpulist", text, sizeof text) && text[0]) {
        if (strlen(text) < sizeof cpu->cpus)
            TEXT_SET(cpu->cpus, text);
        Folder first =
            folder_enter(root, "sys/devices/system/cpu/cpu%ld/topology", strtol(text, nullptr, 10));
        int socket = folder_int(&first, "physical_package_id");
        if (socket != UNKNOWN)
            cpu->package = socket;
    }
    if (cpu->memory_bytes == UNKNOWN && folder_read(&node, "meminfo", text, sizeof text))
        cpu->memory_bytes = numa_meminfo_bytes(text, cpu->numa_node, "MemTotal");
}

static void report_memoryless(Report *report)
{
    Finding *finding = nullptr;
    char nodes[256] = "";
    for (int i = 0; i < report->machine.device_count; i++) {
        const Device *cpu = &report->machine.devices[i];
        if (cpu->kind != DEVICE_CPU || cpu->memory_bytes != 0)
            continue;
        if (!finding)
            finding = report_add_finding(report, FINDING_MEMORYLESS_NODE, SEVERITY_INFO, "%s", "");
        TEXT_APPEND(nodes, "%sCPU %d (NUMA node %d)", nodes[0] ? ", " : "", i, cpu->numa_node);
        finding_add_device(finding, i);
    }
    if (!finding)
        return;
    TEXT_FORMAT(finding->message, "No memory can be allocated on %s, so %s skipped.", nodes,
                finding->device_count > 1 ? "they are" : "it is");
    TEXT_SET(finding->remedy, "If that is not intended, check which DIMM slots are filled, the firmware's "
                              "NUMA-per-socket setting, and the job's cpuset.");
}

void numa_describe(const Folder *root, Report *report)
{
    for (int i = 0; i < report->machine.device_count; i++)
        if (!machine_is_gpu(&report->machine, i) && report->machine.devices[i].numa_node != UNKNOWN)
            describe_cpu(root, &report->machine.devices[i]);
    report_memoryless(report);
}
