#include "world/network.h"

#include <math.h>

#define XGMI_TWO_WAY_SHARE 0.955
#define XGMI_LOSS_PER_EXTRA_LINK 0.022 /* four links give 142 GB/s where one gives 38 */
#define SWITCH_ONE_WAY_SHARE 0.92
#define SWITCH_TWO_WAY_SHARE 0.83

#define MEMORY_LATENCY_NS 350
#define PCIE_LATENCY_NS 800
#define HOP_LATENCY_NS 250

enum { FORWARD, BACKWARD, BOTH };

[[gnu::format(printf, 3, 4)]]
static int add(Network *network, double gb_s, const char *format, ...)
{
    Resource *resource = &network->resources[network->count];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(resource->name, sizeof resource->name, format, arguments);
    va_end(arguments);
    resource->gb_s = gb_s;
    return network->count++;
}

static Duplex add_duplex(Network *network, double one_way_gb_s, double two_way_gb_s, const char *name)
{
    Duplex duplex = add(network, one_way_gb_s, "%s out", name);
    add(network, one_way_gb_s, "%s in", name);
    add(network, two_way_gb_s, "%s", name);
    return duplex;
}

static int first_node(const SimMachine *machine, int card)
{
    int node = machine->cpu_count;
    while (machine->nodes[node].card != card)
        node++;
    return node;
}

static void add_links(Network *network, const SimMachine *machine, int index)
{
    const Card *card = &machine->cards[index];
    const GpuModel *model = &card->model;
    char name[32];
    double raw = pcie_raw_gb_s(card->trained);
    TEXT_FORMAT(name, "pcie %d", first_node(machine, index));
    network->slot[index] =
        add_duplex(network, raw * model->pcie_one_way_share, 2 * raw * model->pcie_two_way_share, name);

    network->uplink[index] = NONE;
    for (int other = 0; other < index; other++) {
        if (machine->cards[other].pcie_switch == card->pcie_switch)
            network->uplink[index] = network->uplink[other];
        int links = card->xgmi_links[other];
        if (!links)
            continue;
        double gb_s = model->xgmi_copy_gb_s * links * (1 - XGMI_LOSS_PER_EXTRA_LINK * (links - 1));
        TEXT_FORMAT(name, "xgmi %d-%d", first_node(machine, other), first_node(machine, index));
        network->xgmi[other][index] = network->xgmi[index][other] =
            add_duplex(network, gb_s, 2 * gb_s * XGMI_TWO_WAY_SHARE, name);
    }
    if (card->pcie_switch != NONE && network->uplink[index] == NONE) {
        raw = pcie_raw_gb_s(card->slot);
        TEXT_FORMAT(name, "switch %d", card->pcie_switch);
        network->uplink[index] =
            add_duplex(network, raw * SWITCH_ONE_WAY_SHARE, 2 * raw * SWITCH_TWO_WAY_SHARE, name);
    }
}

static int find_or_add_memory(Network *network, const SimMachine *machine, int index)
{
    const Node *node = &machine->nodes[index];
    const Card *card = machine_card(machine, index);
    if (card && card->model.integrated)
        return network->memory[card->cpu];
    for (int other = 0; other < index; other++)
        if (machine->nodes[other].card == node->card && machine->nodes[other].socket == node->socket)
            return network->memory[other];
    return add(network, card ? card->model.memory_gb_s : machine->socket_memory_gb_s, "memory %d", index);
}

void network_build(Network *network, const SimMachine *machine, const Fault *faults, int fault_count)
{
    network->sockets =
        add_duplex(network, machine->socket_link_gb_s, machine->socket_link_two_way_gb_s, "sockets");
    for (int card = 0; card < machine->card_count; card++)
        add_links(network, machine, card);
    for (int node = 0; node < machine->node_count; node++) {
        network->memory[node] = find_or_add_memory(network, machine, node);
        network->bottleneck[node] = NONE;
        const Card *card = machine_card(machine, node);
        if (!card)
            continue;
        network->compute[node] = add(network, card->model.memory_gb_s / card->partitions, "compute %d", node);
        network->first_engine[node] = network->count;
        for (int engine = 0; engine < card->model.host_engines + card_xgmi_engines(card); engine++)
            add(network, card->model.engine_gb_s, "engine %d.%d", node, engine);
    }
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        if (fault->kind != FAULT_BOTTLENECK)
            continue;
        int resource = add(network, fault->values[0], "bottleneck %d-%d", fault->src, fault->dst);
        for (int node = MIN(fault->src, fault->dst); node <= MAX(fault->src, fault->dst); node++)
            network->bottleneck[node] = resource;
    }
}

static void use(Path *path, int resource, double weight)
{
    int at = 0;
    while (at < path->count && path->uses[at].resource != resource)
        at++;
    if (at == PATH_USES_MAX)
        return;
    path->count = MAX(path->count, at + 1);
    path->uses[at] = (Use){resource, path->uses[at].weight + weight};
}

static void cross(Path *path, Duplex duplex, int direction, double weight, double latency_ns)
{
    use(path, duplex + direction, weight);
    use(path, duplex + BOTH, weight);
    path->latency_ns += latency_ns;
}

static void climb_pcie(Path *path, const Network *network, int card, int other_card, int direction)
{
    if (card == NONE)
        return;
    cross(path, network->slot[card], direction, 1, PCIE_LATENCY_NS);
    Duplex uplink = network->uplink[card];
    if (uplink != NONE && (other_card == NONE || network->uplink[other_card] != uplink))
        cross(path, uplink, direction, 1, HOP_LATENCY_NS);
}

/* The card whose link a node's data crosses: none for a CPU, or for a GPU that is part of one. */
static int linked_card(const SimMachine *machine, int node)
{
    const Card *card = machine_card(machine, node);
    return card && !card->model.integrated ? machine->nodes[node].card : NONE;
}

static void travel(Path *path, const Network *network, const SimMachine *machine, int src, int dst,
                   int engine)
{
    int from = linked_card(machine, src);
    int to = linked_card(machine, dst);
    if (from != NONE && from == to)
        return;
    if (src != dst && network->bottleneck[src] != NONE)
        use(path, network->bottleneck[src], 1);
    if (network->bottleneck[dst] != NONE && network->bottleneck[dst] != network->bottleneck[src])
        use(path, network->bottleneck[dst], 1);

    int next = NONE;
    if (from != NONE && to != NONE && machine_xgmi_hops(machine, from, to, &next) != NONE) {
        const GpuModel *model = &machine->cards[from].model;
        double weight = engine == BY_KERNEL ? model->xgmi_copy_gb_s / model->xgmi_kernel_gb_s : 1;
        for (; from != to && machine_xgmi_hops(machine, from, to, &next) != NONE; from = next)
            cross(path, network->xgmi[from][next], from < next ? FORWARD : BACKWARD, weight, HOP_LATENCY_NS);
        return;
    }
    climb_pcie(path, network, from, to, FORWARD);
    int ahead = machine->nodes[dst].socket - machine->nodes[src].socket;
    if (ahead)
        cross(path, network->sockets, ahead > 0 ? FORWARD : BACKWARD, 1, HOP_LATENCY_NS);
    climb_pcie(path, network, to, from, BACKWARD);
}

Path network_path(const Network *network, const SimMachine *machine, Route route)
{
    Path path = {.latency_ns = MEMORY_LATENCY_NS};
    if (route.engine == BY_KERNEL)
        use(&path, network->compute[route.gpu], route.src != NONE && route.dst != NONE ? 2 : 1);
    else
        use(&path, network->first_engine[route.gpu] + route.engine, 1);
    if (route.src != NONE) {
        use(&path, network->memory[route.src], 1);
        travel(&path, network, machine, route.src, route.gpu, route.engine);
    }
    if (route.dst != NONE) {
        use(&path, network->memory[route.dst], 1);
        travel(&path, network, machine, route.gpu, route.dst, route.engine);
    }
    return path;
}

bool path_uses(const Path *path, int resource)
{
    for (int i = 0; i < path->count; i++)
        if (path->uses[i].resource == resource)
            return true;
    return false;
}

typedef struct Load {
    double taken_gb_s; /* by the paths whose rate is settled */
    double weight;     /* of the others */
} Load;

/* The resource that fills first if all unsettled paths speed up together, and the rate at which it does. */
static int find_tightest(const Network *network, const Path *const *paths, int count, const double *gb_s,
                         double *level_gb_s)
{
    Load loads[RESOURCES_MAX];
    for (int i = 0; i < count; i++)
        for (int j = 0; j < paths[i]->count; j++)
            loads[paths[i]->uses[j].resource] = (Load){0, 0};
    for (int i = 0; i < count; i++) {
        for (const Use *at = paths[i]->uses; at < paths[i]->uses + paths[i]->count; at++) {
            loads[at->resource].taken_gb_s += at->weight * gb_s[i];
            loads[at->resource].weight += gb_s[i] > 0 ? 0 : at->weight;
        }
    }
    int tightest = NONE;
    *level_gb_s = INFINITY;
    for (int i = 0; i < count; i++) {
        for (int j = 0; gb_s[i] == 0 && j < paths[i]->count; j++) {
            int resource = paths[i]->uses[j].resource;
            double left = network->resources[resource].gb_s - loads[resource].taken_gb_s;
            if (left / loads[resource].weight < *level_gb_s) {
                *level_gb_s = left / loads[resource].weight;
                tightest = resource;
            }
        }
    }
    return tightest;
}

void network_share(const Network *network, const Path *const *paths, int count, double *gb_s)
{
    for (int i = 0; i < count; i++)
        gb_s[i] = 0;
    double level_gb_s;
    for (int full; (full = find_tightest(network, paths, count, gb_s, &level_gb_s)) != NONE;)
        for (int i = 0; i < count; i++)
            if (gb_s[i] == 0 && path_uses(paths[i], full))
                gb_s[i] = level_gb_s;
}
