#include "display/parts.h"
#include "display/views/health.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>

typedef struct Line {
    const Result *inward; /* the results that stand for its host link */
    const Result *outward;
    bool tested;
    bool listed; /* though it may not have been tested */
    bool incomplete;
} Line;

static int gravity(const Result *result)
{
    if (result->verdict == VERDICT_NONE)
        return result->basis == BASIS_NONE ? 0 : 2;
    return result->verdict == VERDICT_PASS ? 1 : 2 + result->verdict;
}

const Result *health_worse(const Result *a, const Result *b)
{
    if (!a || !b)
        return a ? a : b;
    if (result_failed(a) != result_failed(b))
        return result_failed(a) ? a : b;
    /* A figure that could not be judged hides none that passed, unless it was low. */
    if (gravity(a) != gravity(b))
        return gravity(a) > gravity(b) ? a : b;
    if (a->transfer.bytes != b->transfer.bytes)
        return a->transfer.bytes > b->transfer.bytes ? a : b;
    if (a->basis != BASIS_NONE && b->basis != BASIS_NONE)
        return result_share_of_expected(b) < result_share_of_expected(a) ? b : a;
    return b->peak_gb_s < a->peak_gb_s || isnan(a->peak_gb_s) ? b : a;
}

/* One for each device. The caller frees them. */
static Line *find_lines(const Report *report, bool by_package)
{
    const Machine *machine = &report->machine;
    Line *lines = allocate((size_t)machine->device_count, sizeof(Line));
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        /* A GPU is not marked down for a peer that could not take part. */
        bool undone = (result->status == STATUS_SKIPPED || result->status == STATUS_ERROR) &&
                      (result->cause == CAUSE_CUT_SHORT || result->cause == CAUSE_CRASH ||
                       !route_is_peer(route_of(machine, transfer)));
        lines[transfer->src].incomplete |= undone;
        lines[transfer->dst].incomplete |= undone;
        if (route_of(machine, transfer) != ROUTE_HOST || result->pattern != TRAFFIC_ONE_WAY ||
            transfer->op != OP_COPY)
            continue;
        bool inward = machine_is_gpu(machine, transfer->dst);
        int gpu = inward ? transfer->dst : transfer->src;
        Line *line = &lines[by_package ? machine_package_leader(machine, gpu) : gpu];
        const Result **place = inward ? &line->inward : &line->outward;
        *place = health_worse(*place, result);
        line->tested = true;
    }
    return lines;
}

static void add_link(Block *table, const Machine *machine, const Device *gpu)
{
    const PciPath *path = &gpu->pci;
    LinkType type =
        gpu->nearest_cpu == UNKNOWN ? LINK_PCIE : machine_link(machine, gpu->index, gpu->nearest_cpu)->type;
    if (gpu->integrated || type == LINK_XGMI || type == LINK_NVLINK) {
        block_add(table, STYLE_PLAIN, "%s",
                  gpu->integrated     ? "integrated"
                  : type == LINK_XGMI ? "xGMI"
                                      : "NVLink");
        return;
    }
    /* What an idle link reads says nothing, and a virtual machine's bridges are emulated. */
    bool claimed = path->hop_count > 0 && (machine->virtualized || path->source == SOURCE_FUNCTION);
    const PciHop *own = &path->hops[MAX(path->hop_count - 1, 0)];
    PcieLink now = claimed ? own->current : path->link;
    PcieLink best = claimed ? own->max : path->capable;
    bool narrow = gpu->link_loaded && !claimed && pcie_gb_s(now) < pcie_gb_s(best);
    PcieLink link = gpu->link_loaded ? now : best;
    block_add(table, narrow ? STYLE_BAD : STYLE_PLAIN, "%s%s%s",
              !gpu->link_loaded && pcie_known(link) ? "up to " : "", pcie_label(link).text,
              claimed && pcie_known(link) ? " (claimed)" : "");
}

static void add_rate(Block *table, const Result *result)
{
    part_judged_figure(table, result, result ? result->peak_gb_s : NAN, 1);
}

static const Finding *gravest_finding(const Report *report, int gpu)
{
    const Finding *gravest = nullptr;
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++)
        for (int i = 0;
             i < finding->device_count && finding->severity > (gravest ? gravest->severity : SEVERITY_INFO);
             i++)
            if (finding->devices[i] == gpu ||
                route_between(&report->machine, finding->devices[i], gpu) == ROUTE_PACKAGE)
                gravest = finding;
    return gravest;
}

static void add_verdict(Block *table, const Report *report, const Device *gpu, const Line *line)
{
    const Finding *finding = gravest_finding(report, gpu->index);
    const Result *worse = health_worse(line->inward, line->outward);
    if (finding)
        block_add(table, part_severity_style(finding->severity), "%s %s",
                  finding->severity == SEVERITY_FAIL ? "FAIL" : "warn", finding_kind_names[finding->kind]);
    else if (!line->tested)
        block_add(table, STYLE_FAINT, "%s", gpu->left_alone ? "in use" : "not tested");
    else if (line->incomplete || !worse || worse->status != STATUS_OK)
        block_add(table, STYLE_WARN, "incomplete");
    else if (worse->verdict == VERDICT_NONE)
        block_add(table, STYLE_PLAIN, "verified");
    else
        block_add(table, part_verdict_style(worse->verdict), "%s",
                  worse->verdict == VERDICT_PASS ? "ok" : "low");
}

static Block *add_table(Page *page, const Line *lines)
{
    const Machine *machine = &page->report->machine;
    Block *table = nullptr;
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        const Line *line = &lines[gpu->index];
        if (!line->tested && !line->listed)
            continue;
        if (!table)
            table = document_table(
                &page->document, "Each GPU, and its link to the host (GB/s)",
                (Names){"GPU", "Address", "Link", "To GPU", "From GPU", "Expected", "Verdict", nullptr});
        const Result *worse = health_worse(line->inward, line->outward);
        block_add_number(table, gpu->index, 0);
        block_add(table, STYLE_PLAIN, "%s", gpu->bdf);
        add_link(table, machine, gpu);
        add_rate(table, line->inward);
        add_rate(table, line->outward);
        block_add_number(table, worse ? worse->expected_gb_s : NAN, 1);
        add_verdict(table, page->report, gpu, line);
    }
    return table;
}

static void add_absent(Block *table, const AbsentGpu *gpu)
{
    block_add_number(table, NAN, 0);
    block_add(table, STYLE_PLAIN, "%s", gpu->bdf);
    block_add(table, STYLE_PLAIN, "%s%s", pcie_known(gpu->pci.capable) ? "up to " : "",
              pcie_label(gpu->pci.capable).text);
    while (table->cell_count % table->column_count < table->column_count - 1)
        block_add_number(table, NAN, 0);
    block_add(table, gpu->hidden ? STYLE_FAINT : STYLE_BAD, "%s", gpu->hidden ? "hidden" : "not usable");
}

void health_gpus_measured(Page *page)
{
    Line *lines = find_lines(page->report, true);
    add_table(page, lines);
    free(lines);
}

void health_gpus(Page *page)
{
    const Machine *machine = &page->report->machine;
    Line *lines = find_lines(page->report, false);
    for (int i = 0; i < machine->device_count; i++)
        lines[i].listed = machine_is_gpu(machine, i) && machine_package_leader(machine, i) == i;
    for (int i = 0; i < machine->device_count; i++)
        if (lines[i].tested || machine->devices[i].left_alone) {
            lines[machine_package_leader(machine, i)].listed = false;
            lines[i].listed = true;
        }
    Block *table = add_table(page, lines);
    for (int i = 0; table && i < machine->absent_gpu_count; i++)
        add_absent(table, &machine->absent_gpus[i]);
    free(lines);
}
