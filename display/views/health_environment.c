#include "display/parts.h"
#include "display/views/health.h"

#include <inttypes.h>
#include <math.h>

static void add_fact(Block *table, const char *name, const char *value)
{
    block_add(table, STYLE_PLAIN, "%s", name);
    block_add_words(table, value);
}

static void add_software(Page *page)
{
    const Report *report = page->report;
    const Environment *environment = &report->environment;
    const Machine *machine = &report->machine;
    Block *table = document_table(&page->document, "Software", (Names){"Part", "Version or value", nullptr});
    add_fact(table, "rocm-bw", environment->version);
    add_fact(table, "Time", report->time);
    add_fact(table, "Kernel", environment->kernel);
    add_fact(table, "Driver", environment->driver);
    add_fact(table, "Driver interface", machine->witnesses.kfd_interface);
    add_fact(table, "Back end",
             environment->backend == BACKEND_ANY ? "" : backend_kind_names[environment->backend]);
    add_fact(table, "Runtime", environment->runtime_version);
    add_fact(table, "Runtime's file", environment->runtime_file);
    add_fact(table, "Virtual machine", machine->virtualized ? "yes" : "no");
    for (int i = 0; i < environment->setting_count; i++)
        add_fact(table, environment->settings[i].name, environment->settings[i].value);
}

static bool is_listed(const Machine *machine, const Device *device)
{
    return device->kind == DEVICE_CPU || machine_package_leader(machine, device->index) == device->index;
}

static void add_devices(Page *page)
{
    const Machine *machine = &page->report->machine;
    Block *table = document_table(&page->document, "Devices",
                                  (Names){"Device", "Name", "Processor", "NUMA node", "Memory", "BAR",
                                          "BAR address", "IOMMU", "Mode", nullptr});
    for (const Device *device = machine->devices; device < machine->devices + machine->device_count;
         device++) {
        if (!is_listed(machine, device))
            continue;
        block_add(table, STYLE_PLAIN, "%s", device_label(device).text);
        block_add(table, STYLE_PLAIN, "%s", device->name);
        block_add(table, STYLE_PLAIN, "%s", device->gfx);
        block_add_count(table, device->numa_node);
        block_add_bytes(table, device->vram_bytes != UNKNOWN ? device->vram_bytes : device->memory_bytes);
        block_add_bytes(table, device->bar_bytes);
        if (device->bar_address)
            block_add(table, STYLE_PLAIN, "0x%" PRIx64, device->bar_address);
        else
            block_add_number(table, NAN, 0);
        block_add(table, STYLE_PLAIN, "%s",
                  device->iommu == IOMMU_UNKNOWN ? "N/A" : iommu_mode_names[device->iommu]);
        block_add(table, STYLE_PLAIN, "%s %s", device->compute_partition, device->memory_partition);
    }
}

static void add_path(Block *lines, const char *title, const PciPath *path)
{
    block_add(lines, STYLE_PLAIN, "%s", title);
    for (const PciHop *hop = path->hops; hop < path->hops + path->hop_count; hop++)
        block_add(lines, STYLE_PLAIN, "  %s  %04x:%04x  %-9s  %s, can do %s", hop->bdf,
                  hop->vendor_id & UINT16_MAX, hop->device_id & UINT16_MAX, hop_role_names[hop->role],
                  pcie_label(hop->current).text, pcie_label(hop->max).text);
}

static void add_paths(Page *page)
{
    const Machine *machine = &page->report->machine;
    if (machine_count(machine, DEVICE_GPU) + machine->absent_gpu_count == 0)
        return;
    Block *lines = document_add(&page->document, BLOCK_LINES, "PCI paths");
    char title[4 * sizeof(Phrase)];
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        TEXT_FORMAT(title, "%s, %s:", device_label(gpu).text, gpu->link_loaded ? "under load" : "idle");
        if (gpu->kind == DEVICE_GPU && is_listed(machine, gpu))
            add_path(lines, title, &gpu->pci);
    }
    for (const AbsentGpu *gpu = machine->absent_gpus; gpu < machine->absent_gpus + machine->absent_gpu_count;
         gpu++) {
        TEXT_FORMAT(title, "%s (%s), %s:", gpu->name, gpu->bdf, gpu->reason);
        add_path(lines, title, &gpu->pci);
    }
}

void health_environment(Page *page)
{
    add_software(page);
    if (page->report->machine.device_count > 0)
        add_devices(page);
    add_paths(page);
}
