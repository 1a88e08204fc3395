#include "measure/resources.h"

#include "model/route.h"

/* Each kind has an id for every device. A package, socket or root port goes by its first device. */
typedef enum Kind {
    /* No call says which engine was chosen, so a package's count as two: those for xGMI, and the rest. */
    KIND_ENGINES,
    KIND_XGMI_ENGINES,
    KIND_TARGET, /* a package's memory, as the far end of another's work */
    KIND_SLOT,
    KIND_ROOT_PORT,
    KIND_SOCKET_MEMORY,
    KIND_BETWEEN_SOCKETS,
    KIND_COUNT,
} Kind;

/* Ids for links between GPUs, both directions as one. Links that share an id merely take turns. */
#define PEER_LINK_IDS 1024

int resources_in(const Machine *machine)
{
    return KIND_COUNT * machine->device_count + PEER_LINK_IDS;
}

static int first_on_root_port(const Machine *machine, int gpu)
{
    for (int other = 0; other < gpu; other++)
        if (pci_shared_hops(&machine->devices[other].pci, &machine->devices[gpu].pci) > 0)
            return machine_package_leader(machine, other);
    return machine_package_leader(machine, gpu);
}

/* Whether two GPUs hang from one switch, where a copy between them turns round. If ACS sends it up to the
 * root port instead, the controls will show that. */
static bool on_one_switch(const PciPath *a, const PciPath *b)
{
    int shared = pci_shared_hops(a, b);
    return shared > 1 && shared == pci_card_hop(a) - 1 && shared == pci_card_hop(b) - 1;
}

static void occupy(Resources *resources, int id)
{
    for (int i = 0; i < resources->count; i++)
        if (resources->ids[i] == id)
            return;
    resources->ids[resources->count++] = id;
}

/* A copy that passes through other GPUs, by a route that we cannot see, keeps out all other peer copies. */
static bool occupy_every_target(const Machine *machine, Resources *resources)
{
    if (machine_count_packages(machine, DEVICE_GPU) > RESOURCES_MAX / 2)
        return false;
    for (int i = machine_count(machine, DEVICE_CPU); i < machine->device_count; i++)
        occupy(resources, KIND_TARGET * machine->device_count + machine_package_leader(machine, i));
    return true;
}

static bool add_one_way(const Machine *machine, const Transfer *transfer, Resources *resources)
{
    int count = machine->device_count;
    int executor = transfer_executor(machine, transfer);
    int other = transfer->src + transfer->dst - executor;
    if (transfer->via > 0 || !machine_is_gpu(machine, executor) || machine->devices[executor].integrated ||
        machine->devices[other].integrated)
        return false;
    int here = machine_package_leader(machine, executor);
    int there = machine_package_leader(machine, other);
    const Link *link = machine_link(machine, executor, other);
    bool over_xgmi = here != there && machine_is_gpu(machine, other) && link->type == LINK_XGMI;
    if (!over_xgmi || transfer->engine != ENGINE_COPY)
        occupy(resources, KIND_ENGINES * count + here);
    if (over_xgmi || here == there)
        occupy(resources, KIND_XGMI_ENGINES * count + here);
    occupy(resources, (machine_is_gpu(machine, other) ? KIND_TARGET : KIND_SOCKET_MEMORY) * count + there);
    if (here == there)
        return true;
    if (over_xgmi && !link_is_direct_xgmi(link))
        return occupy_every_target(machine, resources);
    if (over_xgmi) {
        occupy(resources, KIND_COUNT * count + (MIN(here, there) * 31 + MAX(here, there)) % PEER_LINK_IDS);
        return true;
    }
    occupy(resources, KIND_SLOT * count + here);
    if (machine_is_gpu(machine, other))
        occupy(resources, KIND_SLOT * count + there);
    if (link->type == LINK_PCIE &&
        on_one_switch(&machine->devices[executor].pci, &machine->devices[other].pci))
        return true;
    occupy(resources, KIND_ROOT_PORT * count + first_on_root_port(machine, executor));
    if (machine_is_gpu(machine, other))
        occupy(resources, KIND_ROOT_PORT * count + first_on_root_port(machine, other));
    if (machine_socket(machine, executor) != machine_socket(machine, other) ||
        machine_socket(machine, executor) == UNKNOWN)
        occupy(resources, KIND_BETWEEN_SOCKETS * count);
    return link->type != LINK_NVLINK; /* which may run through a switch that we cannot see */
}

bool resources_of(const Machine *machine, const Transfer *transfer, Resources *resources)
{
    Transfer back = transfer_reversed(transfer);
    resources->count = 0;
    return add_one_way(machine, transfer, resources) &&
           (!transfer->two_way || add_one_way(machine, &back, resources));
}
