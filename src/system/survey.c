#include "system/survey.h"

#include "model/gpu_model.h"
#include "system/annotate.h"
#include "system/gpu.h"
#include "system/kfd_links.h"
#include "system/numa.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

/* ACPI puts a node 10 from itself. Nodes of one socket are 11 to 16 apart, and sockets 20 or more. */
#define SOCKET_DISTANCE 20

#define NAMED_NODES_MAX 12

/* The kernel's heap types: 0 is system memory, 1 and 2 are VRAM that the CPU can and cannot address. */
static int64_t bank_bytes(const Kfd *kfd, KfdNode *node, bool system_memory)
{
    Folder banks = folder_enter(&kfd->folder, "%d/mem_banks", node->number);
    Listing listing;
    int64_t total = node->bank_count == 0 ? 0 : UNKNOWN;
    folder_list(&banks, &listing);
    for (int i = 0; i < listing.count; i++) {
        Folder bank = folder_enter(&banks, "%s", listing.names[i]);
        char properties[ATTRIBUTE_SIZE];
        bool flawed = false;
        folder_read_lines(&bank, "properties", "mem_clk_max", properties, sizeof properties, &flawed);
        int heap = keyed_int(properties, "heap_type");
        int64_t bytes = keyed_int64(properties, "size_in_bytes");
        node->flawed |= flawed || heap == UNKNOWN || bytes == UNKNOWN;
        if (bytes != UNKNOWN && (system_memory ? heap == 0 : heap == 1 || heap == 2) &&
            ckd_add(&total, MAX(total, 0), bytes))
            total = UNKNOWN;
    }
    listing_free(&listing);
    return total;
}

/* The driver has a node for each NUMA node with CPUs, in the same order but not always by the same number. */
static void add_cpus(const Inventory *inventory, Machine *machine)
{
    const Kfd *kfd = &inventory->kfd;
    int *numbers = nullptr;
    int count = numa_list_cpu_nodes(&inventory->root, &numbers);
    int empty = 0;
    for (KfdNode *node = kfd->nodes; node && node < kfd->nodes + kfd->node_count; node++) {
        empty += node->cpu_cores == 0 && node->simd_count == 0;
        if (node->cpu_cores <= 0)
            continue;
        Device *cpu = machine_add_device(machine, DEVICE_CPU);
        cpu->kfd_node = node->number;
        cpu->numa_node = node->number - empty < count ? numbers[node->number - empty] : node->number;
        cpu->compute_units = node->cpu_cores;
        cpu->memory_bytes = bank_bytes(kfd, node, true);
    }
    bool from_driver = machine->device_count > 0;
    for (int i = 0; !from_driver && i < count; i++)
        machine_add_device(machine, DEVICE_CPU)->numa_node = numbers[i];
    /* A capture of a card's files alone: there was a host, though nothing is known of it. */
    if (machine->device_count == 0 && kfd->node_count == 0)
        machine_add_device(machine, DEVICE_CPU);
    free(numbers);
}

static Device *add_gpu(Machine *machine, const char *bdf)
{
    Device *gpu = machine_add_device(machine, DEVICE_GPU);
    TEXT_SET(gpu->bdf, bdf);
    return gpu;
}

static void add_driver_gpus(const Kfd *kfd, Report *report)
{
    for (KfdNode *node = kfd->nodes; node && node < kfd->nodes + kfd->node_count; node++) {
        if (!kfd_is_gpu(node))
            continue;
        Device *gpu = add_gpu(&report->machine, node->bdf);
        gpu->kfd_node = node->number;
        gpu->partition = node->partitioned ? node->function : UNKNOWN;
        gpu->compute_units = node->compute_units;
        gpu->memory_bytes = bank_bytes(kfd, node, false);
        gpu->has_fine_memory = node->hive != 0;
        if (node->unique_id)
            TEXT_FORMAT(gpu->uuid, "GPU-%016" PRIx64, node->unique_id);
        const Device *twin = &report->machine.devices[machine_find(&report->machine, gpu)];
        if (twin != gpu && node->bdf[0])
            report_add_note(
                report,
                "the driver's nodes %d and %d claim the same PCI address, %s, so they count as one package",
                twin->kfd_node, node->number, node->bdf);
    }
}

/* Where the driver's list is absent or damaged, the bus is the only witness. */
static void add_bus_gpus(const Inventory *inventory, bool amd, Machine *machine)
{
    const Kfd *kfd = &inventory->kfd;
    if (amd && kfd->damaged_count == 0 && kfd->node_count + kfd->denied_count > 0)
        return;
    for (int i = 0; i < inventory->bus.gpu_count && machine->device_count < DEVICES_MAX; i++) {
        const BusFunction *function = &inventory->bus.gpus[i];
        bool bound = strcmp(function->driver, amd ? "amdgpu" : "nvidia") == 0 || !inventory->bus.listed;
        if (bound && (function->vendor_id == PCI_VENDOR_AMD_GPU) == amd &&
            kfd_count_at(kfd, function->bdf) == 0)
            add_gpu(machine, function->bdf);
    }
}

/* What holds of any machine: CPU nodes reach each other, and a card reaches the host over PCIe. */
static void add_plain_links(Machine *machine)
{
    int cpu_count = machine_count(machine, DEVICE_CPU);
    for (int src = 0; src < machine->device_count; src++)
        for (int dst = 0; dst < cpu_count; dst++) {
            Link *up = machine_link(machine, src, dst);
            Link *down = machine_link(machine, dst, src);
            if (up->type == LINK_NONE && (src < cpu_count || machine->devices[src].kfd_node == UNKNOWN)) {
                up->type = src < cpu_count ? LINK_CPU : LINK_PCIE;
                up->access = true;
            }
            /* Behind a small BAR the driver lists no link from a CPU, but the wire is there. */
            if (down->type == LINK_NONE && src >= cpu_count)
                link_copy_wire(down, up);
        }
}

static void group_sockets(Machine *machine)
{
    int count = 0;
    for (int i = 0; i < machine->device_count && !machine_is_gpu(machine, i); i++) {
        Device *cpu = &machine->devices[i];
        for (int k = 0; k < i && cpu->package == UNKNOWN; k++) {
            int distance = machine_link(machine, i, k)->weight;
            if (distance != UNKNOWN && distance < SOCKET_DISTANCE)
                cpu->package = machine->devices[k].package;
        }
        if (cpu->package == UNKNOWN)
            cpu->package = count;
        count = MAX(count, MIN(cpu->package, DEVICES_MAX) + 1);
    }
}

/* By the driver's distance, or without one by the node that the PCI bus names. */
static int nearest_cpu(const Machine *machine, const Device *gpu, bool with_memory)
{
    int nearest = UNKNOWN;
    int least = 0;
    for (int i = 0; i < machine->device_count && !machine_is_gpu(machine, i); i++) {
        const Device *cpu = &machine->devices[i];
        const Link *link = machine_link(machine, gpu->index, i);
        int distance = link->weight != UNKNOWN ? link->weight : cpu->numa_node != gpu->numa_node;
        if (link->access && (!with_memory || cpu->memory_bytes != 0) &&
            (nearest == UNKNOWN || distance < least)) {
            nearest = i;
            least = distance;
        }
    }
    return nearest;
}

static void finish_gpu(const Machine *machine, Device *gpu)
{
    int home = nearest_cpu(machine, gpu, false);
    if (gpu->numa_node == UNKNOWN && home != UNKNOWN)
        gpu->numa_node = machine->devices[home].numa_node;
    gpu->nearest_cpu = nearest_cpu(machine, gpu, true);
    if (gpu->memory_bytes == UNKNOWN && gpu->partition == UNKNOWN)
        gpu->memory_bytes = gpu->vram_bytes;
    /* An APU that is in no table yet: its pool is host memory, beyond what the firmware set aside as VRAM. */
    gpu->integrated |= gpu->vram_bytes > 0 && gpu->memory_bytes - gpu->vram_bytes > gpu->vram_bytes / 2;
}

static void note_nodes(Report *report, const int *numbers, int count, const char *trouble)
{
    char list[128] = "";
    for (int i = 0; i < MIN(count, NAMED_NODES_MAX); i++)
        TEXT_APPEND(list, "%s%d", i > 0 ? ", " : "", numbers[i]);
    if (count > NAMED_NODES_MAX)
        TEXT_APPEND(list, " and %d more", count - NAMED_NODES_MAX);
    if (count > 0)
        report_add_note(report, "the driver's node%s %s: %s", count > 1 ? "s" : "", list, trouble);
}

static void note_damage(const Kfd *kfd, Report *report)
{
    int *incomplete = nullptr;
    int count = 0;
    for (const KfdNode *node = kfd->nodes; node && node < kfd->nodes + kfd->node_count; node++)
        if (node->flawed || node->io_link_count == UNKNOWN || (kfd_is_gpu(node) && !node->bdf[0]))
            *APPEND(incomplete, count) = node->number;
    note_nodes(report, kfd->damaged, kfd->damaged_count,
               "missing, or with properties that cannot be read; left out");
    note_nodes(report, incomplete, count, "properties are cut short or garbled, so some facts are unknown");
    free(incomplete);
}

static void note_unknown_slots(const Inventory *inventory, Report *report)
{
    for (int i = 0; i < report->machine.device_count && !folder_is_live(&inventory->root); i++) {
        const Device *gpu = &report->machine.devices[i];
        bool known = gpu->pci.source == SOURCE_BRIDGES || gpu->pci.source == SOURCE_LEVELS;
        if (gpu->pci.hop_count == 0 || gpu->partition > 0)
            continue;
        const BusFunction *function = bus_find_gpu(&inventory->bus, gpu->bdf);
        const char *garbled = function ? gpu_garbled_file(function) : nullptr;
        if (garbled)
            report_add_note(report, "%s: its %s is cut short or garbled", device_label(gpu).text, garbled);
        if (!gpu->bdf[0])
            report_add_note(report, "%s: its uevent is missing or garbled, so its PCI address is unknown",
                            device_label(gpu).text);
        if (!known && !gpu->integrated && !gpu->suspended && gpu->vendor_id == PCI_VENDOR_AMD_GPU &&
            !report->machine.virtualized)
            report_add_note(report,
                            "%s: it has no bridges, and its pp_dpm_pcie is missing, cut short or garbled, so "
                            "the slot's link is unknown",
                            device_label(gpu).text);
    }
}

void survey(Inventory *inventory, Report *report)
{
    Machine *machine = &report->machine;
    BackendKind backend = report->environment.backend;
    record_free(&machine_record, machine);
    record_init(&machine_record, machine);
    add_cpus(inventory, machine);
    if (backend == BACKEND_HSA)
        add_driver_gpus(&inventory->kfd, report);
    if (backend != BACKEND_HOST)
        add_bus_gpus(inventory, backend == BACKEND_HSA, machine);
    machine_init_links(machine);
    if (backend == BACKEND_HSA)
        kfd_read_links(&inventory->kfd, report);
    add_plain_links(machine);
    note_damage(&inventory->kfd, report);

    annotate(inventory, false, report);
    group_sockets(machine);
    for (int i = machine_count(machine, DEVICE_CPU); i < machine->device_count; i++)
        finish_gpu(machine, &machine->devices[i]);
    machine_set_limits(machine);
    note_unknown_slots(inventory, report);
}
