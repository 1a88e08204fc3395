#include "measure/gauge.h"

#include "base/clock.h"
#include "model/route.h"
#include "system/system.h"

#include <stdlib.h>

/* A smaller copy is over before a link has woken up. */
#define LOAD_BYTES (4 * MIB)
#define INTERVAL_NS (5 * NS_PER_MS)

static Counters counters_of(const Device *gpu)
{
    PciErrors errors = pci_errors(&gpu->pci);
    return (Counters){gpu->replay_count, errors.corrected, errors.uncorrected};
}

/* A counter that could not be read before starts now. One that fell was cleared. */
static int64_t rise(int64_t *before, int64_t now)
{
    if (*before == UNKNOWN)
        *before = now;
    return now == UNKNOWN ? UNKNOWN : MAX(now - *before, 0);
}

void gauge_init(Gauge *gauge, Machine *machine)
{
    *gauge = (Gauge){.machine = machine, .gpus = allocate((size_t)machine->device_count, sizeof(GaugedGpu))};
    for (int i = 0; i < machine->device_count; i++)
        gauge->gpus[i].before = counters_of(&machine->devices[i]);
}

static void share_with_partitions(Machine *machine, const Device *leader)
{
    for (Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++)
        if (route_between(machine, leader->index, gpu->index) == ROUTE_PACKAGE) {
            gpu->pci = leader->pci;
            gpu->suspended = leader->suspended;
            gpu->link_loaded = leader->link_loaded;
        }
}

static void read_path(Gauge *gauge, Device *gpu)
{
    GaugedGpu *gauged = &gauge->gpus[gpu->index];
    Device seen = *gpu;
    if (!system_refresh_link("/", &seen) || seen.suspended)
        return;
    for (int i = 0; gauged->sampled && i < MIN(seen.pci.hop_count, gpu->pci.hop_count); i++)
        if (!(pcie_gb_s(seen.pci.hops[i].current) >= pcie_gb_s(gpu->pci.hops[i].current)) &&
            pcie_known(gpu->pci.hops[i].current))
            seen.pci.hops[i].current = gpu->pci.hops[i].current;
    pci_path_summarise(&seen.pci);
    gauged->sampled = true;

    /* A replay may be counted by the GPU and by its port. */
    Counters now = counters_of(&seen);
    int64_t replays = rise(&gauged->before.replays, now.replays);
    int64_t corrected = rise(&gauged->before.corrected, now.corrected);
    seen.corrected_errors = MAX(replays, corrected);
    seen.uncorrected_errors = rise(&gauged->before.uncorrected, now.uncorrected);
    *gpu = seen;
    share_with_partitions(gauge->machine, gpu);
}

/* The first partition of the GPU at one end, if the transfer passes through its slot; else nullptr. */
static Device *slot_at(const Gauge *gauge, const Transfer *transfer, int end)
{
    int gpu = end ? transfer->dst : transfer->src;
    if (!route_crosses_slot(gauge->machine, transfer, gpu))
        return nullptr;
    return &gauge->machine->devices[machine_package_leader(gauge->machine, gpu)];
}

static void sample(Gauge *gauge, Device *gpu)
{
    const PciPath *path = &gpu->pci;
    if (!gauge->gpus[gpu->index].sampled || pcie_gb_s(path->link) < pcie_gb_s(path->capable) ||
        pci_degraded_hop(path) != UNKNOWN)
        read_path(gauge, gpu);
}

void gauge_tick(Gauge *gauge, const Round *round)
{
    if (clock_deadline_ns() < gauge->next_ns)
        return;
    for (int i = 0; i < 2 * round->transfer_count; i++) {
        Device *gpu = slot_at(gauge, &round->transfers[i / 2], i % 2);
        if (gpu && round->transfers[i / 2].bytes >= LOAD_BYTES)
            sample(gauge, gpu);
    }
    gauge->next_ns = clock_deadline_ns() + INTERVAL_NS;
}

void gauge_round_ended(Gauge *gauge, const Round *round, const Result *results)
{
    for (int i = 0; i < 2 * round->transfer_count; i++) {
        const Result *result = &results[i / 2];
        Device *gpu = slot_at(gauge, &result->transfer, i % 2);
        if (!gpu)
            continue;
        gauge->gpus[gpu->index].used = true;
        if (result->status != STATUS_OK || result->transfer.bytes < LOAD_BYTES)
            continue;
        sample(gauge, gpu);
        gpu->link_loaded = gauge->gpus[gpu->index].sampled;
        share_with_partitions(gauge->machine, gpu);
    }
}

void gauge_count_errors(Gauge *gauge)
{
    for (int i = 0; i < gauge->machine->device_count; i++) {
        if (gauge->gpus[i].used)
            read_path(gauge, &gauge->machine->devices[i]);
        gauge->gpus[i].used = false;
    }
}

void gauge_free(Gauge *gauge)
{
    free(gauge->gpus);
}
