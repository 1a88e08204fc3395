/* The hives, and the matrix of link types with its legend. */
#include "display/views/topo.h"

#include "model/gpu_model.h"
#include "model/route.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum Way {
    WAY_SELF,
    WAY_PACKAGE,
    WAY_XGMI,
    WAY_XGMI_ROUTED,
    WAY_NVLINK,
    WAY_SWITCH,
    WAY_PCIE,
    WAY_PCIE_FAR,
    WAY_MEMORY,
    WAY_CPU,
    WAY_NONE,
    WAY_COUNT,
} Way;

static const struct {
    const char *word;
    Style style;
    const char *meaning;
} ways[] = {
    [WAY_SELF] = {"-", STYLE_FAINT, nullptr},
    [WAY_PACKAGE] = {"package", STYLE_GOOD, "within one package"},
    [WAY_XGMI] = {"xGMI", STYLE_GOOD, "direct; a number counts the links where there are several"},
    [WAY_XGMI_ROUTED] = {"xGMI via", STYLE_PLAIN, "routed through another GPU"},
    [WAY_NVLINK] = {"NVLink", STYLE_GOOD, nullptr},
    [WAY_SWITCH] = {"PCIe sw", STYLE_PLAIN, "through a shared switch"},
    [WAY_PCIE] = {"PCIe", STYLE_PLAIN, "within one NUMA node"},
    [WAY_PCIE_FAR] = {"PCIe far", STYLE_PLAIN, "across NUMA nodes"},
    [WAY_MEMORY] = {"shared", STYLE_PLAIN, "an APU uses the host's own memory"},
    [WAY_CPU] = {"CPU", STYLE_FAINT, "between NUMA nodes"},
    [WAY_NONE] = {"none", STYLE_WARN, "no direct access is reported; copies can still go through the host"},
};

static Way way_between(const Machine *machine, int src, int dst)
{
    const Device *a = &machine->devices[src];
    const Device *b = &machine->devices[dst];
    const Link *link = machine_link(machine, src, dst);
    bool peers = a->kind == DEVICE_GPU && b->kind == DEVICE_GPU;
    /* A GPU copies both ways even where the CPU cannot address its memory. */
    if (a->kind == DEVICE_CPU && !link->access)
        link = machine_link(machine, dst, src);
    if (src == dst)
        return WAY_SELF;
    if (a->kind == DEVICE_CPU && b->kind == DEVICE_CPU)
        return WAY_CPU;
    if (!link->access)
        return WAY_NONE;
    if (peers && device_same_package(a, b))
        return WAY_PACKAGE;
    if (!peers && (a->integrated || b->integrated) && a->numa_node == b->numa_node)
        return WAY_MEMORY;
    if (link->type == LINK_XGMI)
        return peers && link->weight > WEIGHT_DIRECT && link->weight % WEIGHT_DIRECT == 0 ? WAY_XGMI_ROUTED
                                                                                          : WAY_XGMI;
    if (link->type == LINK_NVLINK)
        return WAY_NVLINK;
    if (pci_shared_hops(&a->pci, &b->pci) > 1)
        return WAY_SWITCH;
    return a->numa_node == b->numa_node || a->numa_node == UNKNOWN || b->numa_node == UNKNOWN ? WAY_PCIE
                                                                                              : WAY_PCIE_FAR;
}

static Way add_way(Block *matrix, const Machine *machine, int src, int dst)
{
    Way way = way_between(machine, src, dst);
    const GpuModel *model = gpu_model_find(machine->devices[src].vendor_id, machine->devices[src].device_id);
    bool counted = way == WAY_XGMI && machine_is_gpu(machine, dst) && model && model->xgmi_links > 1;
    double links = counted ? round(machine_link(machine, src, dst)->nominal_gb_s / model->xgmi_link_gb_s) : 1;
    if (links > 1)
        block_add(matrix, ways[way].style, "%s x%.0f", ways[way].word, links);
    else
        block_add(matrix, ways[way].style, "%s", ways[way].word);
    return way;
}

static void add_label(Block *matrix, const Report *report, int index)
{
    block_add(matrix, STYLE_STRONG, "%s %s", device_kind_label(&report->machine.devices[index]),
              topo_numbers(report, index, offsetof(Device, index)).text);
}

static void add_matrix(Page *page, const int *shown, int count)
{
    const Report *report = page->report;
    bool used[WAY_COUNT] = {false};
    Block *matrix = document_matrix(&page->document, "Links", "From/to", count);
    for (int i = 0; i < count; i++)
        add_label(matrix, report, shown[i]);
    for (int i = 0; i < count; i++) {
        add_label(matrix, report, shown[i]);
        for (int k = 0; k < count; k++)
            used[add_way(matrix, &report->machine, shown[i], shown[k])] = true;
    }
    Block *legend = nullptr;
    for (Way way = 0; way < WAY_COUNT; way++) {
        if (!used[way] || !ways[way].meaning)
            continue;
        legend = legend ? legend : document_add(&page->document, BLOCK_LIST, nullptr);
        block_add(legend, STYLE_FAINT, "%s: %s", ways[way].word, ways[way].meaning);
    }
}

static void add_hives(Page *page, const int *shown, int count)
{
    const Report *report = page->report;
    const Device *devices = report->machine.devices;
    Block *list = nullptr;
    for (int i = 0; i < count; i++) {
        uint64_t hive = devices[shown[i]].hive;
        char members[4000] = "";
        int first = 0;
        while (devices[shown[first]].hive != hive)
            first++;
        if (!hive || first < i)
            continue;
        for (int k = i; k < count; k++)
            if (devices[shown[k]].hive == hive)
                TEXT_APPEND(members, "%s%s", k > i ? ", " : "",
                            topo_numbers(report, shown[k], offsetof(Device, index)).text);
        list = list ? list : document_add(&page->document, BLOCK_LIST, "xGMI hives");
        block_add(list, STYLE_PLAIN, "Hive %s (%016" PRIx64 "): GPU %s",
                  topo_hive_name(&report->machine, hive).text, hive, members);
    }
}

void topo_links(Page *page)
{
    int *shown = nullptr;
    int count = 0;
    for (int i = 0; i < page->report->machine.device_count; i++)
        if (topo_is_shown(page->report, i))
            *APPEND(shown, count) = i;
    add_hives(page, shown, count);
    if (count > 1)
        add_matrix(page, shown, count);
    free(shown);
}
