#include "system/annotate.h"

#include "model/gpu_model.h"
#include "system/gpu.h"
#include "system/host.h"
#include "system/numa.h"

#include <string.h>

/* The runtime sees neither the bus nor hidden partitions, so the driver's word on a GPU's place stands. */
static void place_gpus(const Kfd *kfd, Machine *machine)
{
    int package_count = 0;
    for (int i = 0; i < machine->device_count; i++) {
        Device *gpu = &machine->devices[i];
        if (gpu->kind != DEVICE_GPU)
            continue;
        const KfdNode *node = kfd_find(kfd, gpu);
        if (node && node->bdf[0] && (node->partitioned || kfd_count_at(kfd, node->bdf) == 1)) {
            gpu->kfd_node = node->number;
            TEXT_SET(gpu->bdf, node->bdf);
            gpu->partition = node->partitioned ? node->function : UNKNOWN;
        }
        int first = 0;
        while (first < i && !(gpu->bdf[0] && strcmp(machine->devices[first].bdf, gpu->bdf) == 0))
            first++;
        gpu->package = first < i ? machine->devices[first].package : package_count++;
    }
}

static void describe_gpus(const Inventory *inventory, Report *report)
{
    Machine *machine = &report->machine;
    for (int i = 0; i < machine->device_count; i++) {
        Device *gpu = &machine->devices[i];
        if (gpu->kind != DEVICE_GPU)
            continue;
        const KfdNode *node =
            report->environment.backend == BACKEND_CUDA ? nullptr : kfd_find(&inventory->kfd, gpu);
        const Device *leader = &machine->devices[machine_package_leader(machine, i)];
        if (leader != gpu)
            gpu_share_package(leader, gpu);
        const Bus *bus = &inventory->bus;
        bool nameless = !node && !gpu->bdf[0] && bus->gpu_count > 0 && !bus->gpus[0].bdf[0];
        const BusFunction *function = nameless ? bus->gpus : bus_find_gpu(bus, gpu->bdf);
        gpu_describe(&inventory->root, leader == gpu ? function : nullptr, node, gpu);
    }
}

void annotate(const Inventory *inventory, bool from_runtime, Report *report)
{
    host_describe(&inventory->root, report);
    numa_describe(&inventory->root, report);
    if (report->environment.backend == BACKEND_HSA || !from_runtime)
        place_gpus(&inventory->kfd, &report->machine);
    describe_gpus(inventory, report);
    machine_set_limits(&report->machine);
    if (report->environment.backend != BACKEND_HOST)
        witness_compare(inventory, report->environment.backend, from_runtime, report);
}
