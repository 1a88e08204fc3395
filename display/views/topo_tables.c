/* The tables of GPUs. A column that is empty or faint for every GPU is left out. */
#include "display/views/topo.h"

#include <inttypes.h>
#include <math.h>

typedef struct Entry {
    char text[160];
    Style style;
} Entry;

typedef struct Column Column;
struct Column {
    const char *header;
    Entry (*entry)(const Report *report, const Device *gpu, const Column *column);
    size_t offset; /* of the member that it shows, for an entry that serves several */
};

PRINTF(2) static Entry entry_of(Style style, const char *format, ...)
{
    Entry entry = {.style = style};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(entry.text, sizeof entry.text, format, arguments);
    va_end(arguments);
    return entry;
}

static const Entry unknown = {"", STYLE_FAINT};

static Entry words(const Report *, const Device *gpu, const Column *column)
{
    return entry_of(STYLE_PLAIN, "%s", (const char *)gpu + column->offset);
}

static Entry numbers(const Report *report, const Device *gpu, const Column *column)
{
    return entry_of(STYLE_PLAIN, "%s", topo_numbers(report, gpu->index, column->offset).text);
}

static Entry render_node(const Report *report, const Device *gpu, const Column *column)
{
    Entry minors = numbers(report, gpu, column);
    return minors.text[0] ? entry_of(STYLE_PLAIN, "renderD%s", minors.text) : unknown;
}

static Entry physical_index(const Report *report, const Device *gpu, const Column *column)
{
    return report->environment.backend == BACKEND_CUDA ? unknown : numbers(report, gpu, column);
}

/* Partitions may share their memory, so theirs is never added up. */
static Entry memory(const Report *report, const Device *gpu, const Column *)
{
    bool package = gpu->partition != UNKNOWN && !report->by_partition;
    int64_t bytes = package && gpu->vram_bytes != UNKNOWN ? gpu->vram_bytes : gpu->memory_bytes;
    if (bytes == UNKNOWN)
        return unknown;
    const char *remark = gpu->integrated ? " shared" : package && gpu->vram_bytes == UNKNOWN ? " each" : "";
    return entry_of(STYLE_PLAIN, "%s%s", text_bytes((uint64_t)bytes).text, remark);
}

static Entry pools(const Report *report, const Device *gpu, const Column *)
{
    if (report->environment.backend != BACKEND_HSA ||
        (gpu->kfd_node == UNKNOWN && gpu->runtime_index == UNKNOWN))
        return unknown;
    return entry_of(STYLE_PLAIN, "%s",
                    gpu->memory_bytes == 0 ? "none"
                    : gpu->has_fine_memory ? "coarse, fine"
                                           : "coarse");
}

static Entry bar(const Report *, const Device *gpu, const Column *)
{
    int64_t bytes = gpu->bar_bytes != UNKNOWN ? gpu->bar_bytes : gpu->visible_vram_bytes;
    if (bytes == UNKNOWN || gpu->integrated)
        return unknown;
    bool small = bytes < (gpu->vram_bytes != UNKNOWN ? gpu->vram_bytes : gpu->memory_bytes);
    return entry_of(small ? STYLE_WARN : STYLE_PLAIN, "%s%s", text_bytes((uint64_t)bytes).text,
                    small ? " (small)" : "");
}

static Entry partitions(const Report *report, const Device *gpu, const Column *)
{
    int count = 0;
    for (int i = 0; i < report->machine.device_count; i++)
        count += topo_stands_for(report, gpu->index, i);
    Entry entry =
        entry_of(STYLE_PLAIN, "%s%s%s", gpu->compute_partition,
                 gpu->compute_partition[0] && gpu->memory_partition[0] ? "/" : "", gpu->memory_partition);
    if (gpu->partition != UNKNOWN && report->by_partition)
        TEXT_APPEND(entry.text, "%s#%d", entry.text[0] ? " " : "", gpu->partition);
    else if (gpu->partition != UNKNOWN)
        TEXT_APPEND(entry.text, "%s%d part%s", entry.text[0] ? ", " : "", count, count == 1 ? "" : "s");
    return entry;
}

static Entry host_link(const Report *report, const Device *gpu, const Column *)
{
    const PciPath *pci = &gpu->pci;
    LinkType type = topo_host_link_type(&report->machine, gpu->index);
    if (gpu->integrated || type == LINK_XGMI)
        return entry_of(STYLE_PLAIN, "%s", gpu->integrated ? "integrated (APU)" : "xGMI");
    if (!pcie_known(pci->link))
        return type == LINK_PCIE ? entry_of(STYLE_PLAIN, "PCIe") : unknown;
    Entry entry = entry_of(STYLE_PLAIN, "%s", pcie_label(pci->link).text);
    if (pci->source != SOURCE_BRIDGES) {
        TEXT_APPEND(entry.text, " (%s)",
                    pci->source == SOURCE_LEVELS ? "highest pp_dpm_pcie level" : "the GPU's own claim");
    } else if (report->machine.virtualized) {
        TEXT_APPEND(entry.text, " (may be emulated)");
    } else if (pcie_gb_s(pci->link) < pcie_gb_s(pci->capable)) {
        TEXT_APPEND(entry.text, " now, can do %s", pcie_label(pci->capable).text);
        entry.style = STYLE_WARN;
    } else if (pci->narrowest_hop != UNKNOWN &&
               pcie_gb_s(pci->link) < pcie_gb_s(pci->hops[pci_card_hop(pci)].max)) {
        TEXT_APPEND(entry.text, " (limited by %s)", pci->hops[pci->narrowest_hop].bdf);
    }
    return entry;
}

/* "None" is faint, so that a healthy machine has no such column. */
static Entry errors(const Report *, const Device *gpu, const Column *)
{
    Entry entry = unknown;
    int64_t counted = pci_error_count(&gpu->pci);
    if (counted == 0 || gpu->replay_count == 0)
        entry = (Entry){"none", STYLE_FAINT};
    if (gpu->replay_count > 0)
        entry = entry_of(STYLE_PLAIN, "%" PRId64 " replays", gpu->replay_count);
    if (counted > 0)
        entry = entry_of(STYLE_PLAIN, "%s%s%" PRId64 " AER", gpu->replay_count > 0 ? entry.text : "",
                         gpu->replay_count > 0 ? ", " : "", counted);
    return entry;
}

static Entry host_limit(const Report *report, const Device *gpu, const Column *)
{
    double gb_s = gpu->nearest_cpu == UNKNOWN
                      ? NAN
                      : machine_link(&report->machine, gpu->index, gpu->nearest_cpu)->limit_gb_s;
    return isnan(gb_s) ? unknown : entry_of(STYLE_PLAIN, "%.1f GB/s", gb_s);
}

static Entry iommu(const Report *, const Device *gpu, const Column *)
{
    return gpu->iommu == IOMMU_UNKNOWN ? unknown : entry_of(STYLE_PLAIN, "%s", iommu_mode_names[gpu->iommu]);
}

/* On the same NUMA node: the one that shares most of the GPU's path, and of those one with RDMA. */
static Entry nearest_nic(const Report *report, const Device *gpu, const Column *)
{
    Entry entry = unknown;
    int best = UNKNOWN;
    for (int i = 0; i < report->machine.nic_count; i++) {
        const Nic *nic = &report->machine.nics[i];
        int nearness = 2 * pci_shared_hops(&gpu->pci, &nic->pci) + nic->rdma;
        if ((nic->numa_node == gpu->numa_node || nic->numa_node == UNKNOWN) && nearness > best) {
            best = nearness;
            entry = entry_of(STYLE_PLAIN, "%s", nic->name[0] ? nic->name : nic->bdf);
        }
    }
    return entry;
}

static const Column facts[] = {
    {"GPU", numbers, offsetof(Device, index)},
    {"Name", words, offsetof(Device, name)},
    {"Target", words, offsetof(Device, gfx)},
    {"Memory", memory, 0},
    {"Pools", pools, 0},
    {"BAR", bar, 0},
    {"Partitions", partitions, 0},
    {"Host link", host_link, 0},
    {"At most", host_limit, 0},
    {"IOMMU", iommu, 0},
    {"Errors since boot", errors, 0},
};

static const Column numberings[] = {
    {"GPU", numbers, offsetof(Device, index)},
    {"ROCR_VISIBLE_DEVICES", physical_index, offsetof(Device, physical_index)},
    {"Runtime", numbers, offsetof(Device, runtime_index)},
    {"KFD node", numbers, offsetof(Device, kfd_node)},
    {"Render node", render_node, offsetof(Device, render_minor)},
    {"PCI address", words, offsetof(Device, bdf)},
    {"UUID", words, offsetof(Device, uuid)},
    {"NIC", nearest_nic, 0},
};

static bool has_row(const Report *report, int index)
{
    return machine_is_gpu(&report->machine, index) && topo_is_shown(report, index);
}

static bool is_telling(Entry entry)
{
    return entry.text[0] && entry.style != STYLE_FAINT;
}

static void add_table(Page *page, const char *title, const Column *columns, size_t column_count)
{
    const Report *report = page->report;
    const Machine *machine = &report->machine;
    const Column *kept[COUNT_OF(facts)];
    const char *headers[COUNT_OF(facts) + 1] = {};
    int count = 0;
    for (const Column *column = columns; column < columns + column_count; column++) {
        /* Programs that read CSV count on its columns, and a reader would miss the memory. */
        bool wanted = page->options->format == FORMAT_CSV || column->entry == memory;
        for (int i = 0; !wanted && i < machine->device_count; i++)
            wanted = has_row(report, i) && is_telling(column->entry(report, &machine->devices[i], column));
        if (wanted) {
            kept[count] = column;
            headers[count++] = column->header;
        }
    }
    Block *table = document_table(&page->document, title, headers);
    for (int i = 0; i < machine->device_count; i++)
        for (int k = 0, shown = has_row(report, i); shown && k < count; k++) {
            Entry entry = kept[k]->entry(report, &machine->devices[i], kept[k]);
            block_add(table, entry.text[0] ? entry.style : STYLE_FAINT, "%s",
                      entry.text[0] ? entry.text : "N/A");
        }
}

void topo_tables(Page *page)
{
    if (machine_count(&page->report->machine, DEVICE_GPU) == 0)
        return;
    add_table(page, "GPUs", facts, COUNT_OF(facts));
    add_table(page, "Numbering", numberings, COUNT_OF(numberings));
}
