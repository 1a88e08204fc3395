#include "daemon/latest.h"

#include <stdlib.h>
#include <string.h>

typedef struct Coverage {
    int device_count;
    bool *devices;
    bool *pairs;
    int rounds;
} Coverage;

bool latest_is_fleeting(FindingKind kind)
{
    return kind == FINDING_BUSY || kind == FINDING_HIDDEN_GPU || kind == FINDING_MISSING_GPU ||
           kind == FINDING_NO_PERMISSION || kind == FINDING_MEMORYLESS_NODE;
}

static bool *pair_of(const Coverage *coverage, int src, int dst)
{
    return &coverage->pairs[src * coverage->device_count + dst];
}

static Coverage cover(const Report *report)
{
    size_t count = (size_t)report->machine.device_count;
    Coverage coverage = {(int)count, allocate(count, sizeof(bool)), allocate(count * count, sizeof(bool)), 0};
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        coverage.rounds = MAX(coverage.rounds, result->round + 1);
        if (result_was_tried(result))
            coverage.devices[transfer->src] = coverage.devices[transfer->dst] =
                *pair_of(&coverage, transfer->src, transfer->dst) = true;
    }
    return coverage;
}

/* Those that say only that a pair was left alone make room for what is known of it. */
static void drop_skipped(Report *report)
{
    int kept = 0;
    for (int i = 0; i < report->result_count; i++)
        if (report->results[i].status != STATUS_SKIPPED)
            report->results[kept++] = report->results[i];
    report->result_count = kept;
}

static void carry_result(Report *newer, const Coverage *coverage, const int *index, Result result)
{
    Transfer *transfer = &result.transfer;
    transfer->src = index[transfer->src];
    transfer->dst = index[transfer->dst];
    if (!result_was_tried(&result) || transfer->src == UNKNOWN || transfer->dst == UNKNOWN ||
        transfer->via > 0 || *pair_of(coverage, transfer->src, transfer->dst))
        return;
    result_renumber_directions(&result);
    result.round += coverage->rounds;
    *APPEND(newer->results, newer->result_count) = result;
}

/* A finding stands until its pair, or each of its devices, has been tried again or is gone. */
static bool still_stands(const Coverage *coverage, const int *index, const Finding *finding)
{
    bool untried = false;
    for (int i = 0; i < finding->device_count; i++) {
        if (index[finding->devices[i]] == UNKNOWN)
            return false;
        untried |= !coverage->devices[index[finding->devices[i]]];
    }
    if (finding->device_count == 2)
        untried = !*pair_of(coverage, index[finding->devices[0]], index[finding->devices[1]]);
    return untried && !latest_is_fleeting(finding->kind);
}

static bool is_restated(const Report *newer, int own_count, const int *index, const Finding *old)
{
    for (const Finding *finding = newer->findings; finding < newer->findings + own_count; finding++) {
        bool same = finding->kind == old->kind && finding->severity >= old->severity;
        for (int i = 0; same && i < old->device_count; i++)
            same = finding_names_device(finding, index[old->devices[i]]);
        if (same)
            return true;
    }
    return false;
}

void latest_copy_finding(Report *report, const Machine *from, const Finding *finding)
{
    Finding *copy = report_add_finding(report, finding->kind, finding->severity, "%s", finding->message);
    TEXT_SET(copy->remedy, finding->remedy);
    copy->derived = finding->derived;
    for (int i = 0; i < finding->device_count; i++) {
        int index = machine_find(&report->machine, &from->devices[finding->devices[i]]);
        if (index != UNKNOWN)
            finding_add_device(copy, index);
    }
}

/* The verdicts that are carried rest on how the link stood under load. */
static void carry_link_state(Device *device, const Device *old)
{
    if (!old->link_loaded)
        return;
    device->pci = old->pci;
    device->link_loaded = true;
    device->corrected_errors = old->corrected_errors;
    device->uncorrected_errors = old->uncorrected_errors;
}

/* Out of this report's sight, rather than gone or partitioned anew. */
static bool is_unseen(const Report *report, const Device *gpu)
{
    const Machine *machine = &report->machine;
    for (int i = 0; i < machine->absent_gpu_count; i++)
        if (strcmp(machine->absent_gpus[i].bdf, gpu->bdf) == 0)
            return machine->absent_gpus[i].hidden;
    for (int i = 0; i < machine->device_count; i++)
        if (strcmp(machine->devices[i].bdf, gpu->bdf) == 0)
            return gpu->partition != UNKNOWN &&
                   strcmp(machine->devices[i].compute_partition, gpu->compute_partition) == 0;
    /* A sandbox may show no PCI bus, and so cannot name what it hides. */
    return report->environment.backend == BACKEND_HOST || machine->witnesses.bus <= 0;
}

/* Packages are numbered among the GPUs that are visible. */
static int package_for(const Machine *machine, const char *bdf)
{
    int unused = 0;
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        if (strcmp(gpu->bdf, bdf) == 0)
            return gpu->package;
        unused = gpu->kind == DEVICE_GPU ? MAX(unused, gpu->package + 1) : unused;
    }
    return unused;
}

static void add_gpu(Machine *machine, const Machine *from, Device gpu)
{
    gpu.index = machine->device_count;
    gpu.package = package_for(machine, gpu.bdf);
    gpu.runtime_index = UNKNOWN;
    if (gpu.nearest_cpu != UNKNOWN)
        gpu.nearest_cpu = machine_find(machine, &from->devices[gpu.nearest_cpu]);
    *APPEND(machine->devices, machine->device_count) = gpu;
    for (int i = 0; i < machine->absent_gpu_count; i++)
        if (strcmp(machine->absent_gpus[i].bdf, gpu.bdf) == 0)
            machine->absent_gpus[i] = machine->absent_gpus[--machine->absent_gpu_count];
}

/* Those that touch a device from `first_added` on. */
static void add_links(Machine *machine, const Machine *from, int first_added)
{
    Error ignored;
    (void)machine_validate(machine, &ignored); /* lays the links out anew */
    int *index = allocate((size_t)from->device_count, sizeof *index);
    for (int i = 0; i < from->device_count; i++)
        index[i] = machine_find(machine, &from->devices[i]);
    for (int i = 0; i < from->link_count; i++) {
        Link link = from->links[i];
        link.src = index[link.src];
        link.dst = index[link.dst];
        if (MIN(link.src, link.dst) != UNKNOWN && MAX(link.src, link.dst) >= first_added)
            *machine_link(machine, link.src, link.dst) = link;
    }
    free(index);
}

void latest_add_unseen(Report *newer, const Report *older, const Roster *roster)
{
    Machine *machine = &newer->machine;
    const Machine *from = &older->machine;
    int seen = machine->device_count;
    for (const Device *gpu = from->devices; gpu < from->devices + from->device_count; gpu++)
        if (roster_find(roster, gpu) && machine_find(machine, gpu) == UNKNOWN && is_unseen(newer, gpu) &&
            machine->device_count < DEVICES_MAX)
            add_gpu(machine, from, *gpu);
    if (machine->device_count > seen)
        add_links(machine, from, seen);
}

void latest_carry(Report *newer, const Report *older)
{
    drop_skipped(newer);
    Coverage coverage = cover(newer);
    int *index = allocate((size_t)older->machine.device_count, sizeof *index);
    for (int i = 0; i < older->machine.device_count; i++) {
        index[i] = machine_find(&newer->machine, &older->machine.devices[i]);
        if (index[i] != UNKNOWN && !coverage.devices[index[i]])
            carry_link_state(&newer->machine.devices[index[i]], &older->machine.devices[i]);
    }
    for (int i = 0; i < older->result_count; i++)
        carry_result(newer, &coverage, index, older->results[i]);
    int own_count = newer->finding_count;
    for (const Finding *old = older->findings; old < older->findings + older->finding_count; old++)
        if (still_stands(&coverage, index, old) && !is_restated(newer, own_count, index, old))
            latest_copy_finding(newer, &older->machine, old);
    free(index);
    free(coverage.devices);
    free(coverage.pairs);
}
