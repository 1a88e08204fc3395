#include "launcher/documents.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

static bool write_document(json_t *document, FILE *stream, Error *error)
{
    bool written = json_dumpf(document, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) == 0 &&
                   fputc('\n', stream) != EOF && fflush(stream) == 0;
    json_decref(document);
    return written || error_set(error, "cannot write: %s", strerror(errno));
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *used_resources(const World *world)
{
    json_t *list = json_array();
    for (int i = 0; i < world->network.count; i++) {
        if (!world->ledger.resource_busy_ps[i])
            continue;
        const Resource *resource = &world->network.resources[i];
        json_t *item = json_pack("{ss sf}", "name", resource->name, "gb_s", resource->gb_s);
        set_count(item, "busy_ns", world->ledger.resource_busy_ps[i] / PS_PER_NS);
        set_count(item, "needed_ns", world->ledger.resource_needed_ps[i] / PS_PER_NS);
        json_array_append_new(list, item);
    }
    return list;
}

bool document_write_ledger(World *world, FILE *stream, Error *error)
{
    const Ledger *ledger = &world->ledger;
    json_t *violations = json_array();
    for (unsigned i = 0; i < MIN(ledger->violation_count, VIOLATIONS_MAX); i++)
        json_array_append_new(violations, json_pack("{ss ss}", "rule", ledger->violations[i].rule, "message",
                                                    ledger->violations[i].message));
    json_t *fired = json_object();
    for (int i = 0; i < world->fault_count; i++)
        set_count(fired, world->faults[i].text, world->faults[i].fired);

    json_t *document = json_pack("{so so sb}", "violations", violations, "faults_fired", fired,
                                 "posed_as_gfx90a", (int)ledger->posed);
    set_count(document, "bytes_copied", ledger->bytes_copied);
    set_count(document, "copies", ledger->copies);
    set_count(document, "bytes_allocated", ledger->bytes_allocated);
    set_count(document, "peak_bytes_allocated", ledger->peak_bytes_allocated);
    set_count(document, "compute_queues", ledger->compute_queues);
    set_count(document, "dispatches", ledger->dispatches);
    set_count(document, "interpreted_dispatches", ledger->interpreted_dispatches);
    set_count(document, "busy_ns", ledger->busy_ps / PS_PER_NS);
    json_object_set_new(document, "resources", used_resources(world));
    return write_document(document, stream, error);
}

/* The way that ROCr takes by default: the source does the work if it is a GPU. */
static Route default_route(const SimMachine *machine, int src, int dst, bool by_kernel)
{
    Route route = {machine_card(machine, src) ? src : dst, BY_KERNEL, src, dst};
    if (!by_kernel && src != dst)
        route.engine = route.gpu == src ? machine_card(machine, src)->model.host_engines - 1 : 0;
    return route;
}

/* The sum of the rates of routes that are in use together. */
static double total_gb_s(World *world, const Route *routes, int count)
{
    Path paths[ENGINES_MAX];
    const Path *pointers[ENGINES_MAX] = {nullptr};
    double gb_s[ENGINES_MAX];
    for (int i = 0; i < count; i++) {
        paths[i] = network_path(&world->network, &world->machine, routes[i]);
        pointers[i] = &paths[i];
    }
    network_share(&world->network, pointers, count, gb_s);
    double total = 0;
    for (int i = 0; i < count; i++)
        total += gb_s[i] / world_slowdown(world, routes[i].src, routes[i].dst);
    return total;
}

/* ROCr 6 splits a copy over as many xGMI engines as there are links. */
static double ganged_gb_s(World *world, Route route)
{
    const Card *card = machine_card(&world->machine, route.gpu);
    const KfdLink *link = &world->machine.links[route.src][route.dst];
    int links = link->type == KFD_XGMI && link->min_mb_s ? link->max_mb_s / link->min_mb_s : 1;
    int count = MAX(MIN(links, card_xgmi_engines(card)), 1);
    Route routes[ENGINES_MAX];
    for (int i = 0; i < count; i++) {
        routes[i] = route;
        routes[i].engine += i;
    }
    return total_gb_s(world, routes, count);
}

static json_t *describe_pair(World *world, int src, int dst)
{
    const SimMachine *machine = &world->machine;
    Route copies[] = {default_route(machine, src, dst, false), default_route(machine, dst, src, false)};
    Route kernels[] = {default_route(machine, src, dst, true), default_route(machine, dst, src, true)};
    int gpu = copies[0].gpu;
    int type = machine->links[gpu][gpu == src ? dst : src].type;
    if (src != dst && type == KFD_NO_LINK)
        return nullptr;
    return json_pack("{si si ss sf sf sf sf sf}", "src", src, "dst", dst, "type",
                     src == dst         ? "memory"
                     : type == KFD_XGMI ? "xgmi"
                                        : "pcie",
                     "copy_gb_s", total_gb_s(world, copies, 1), "ganged_copy_gb_s",
                     ganged_gb_s(world, copies[0]), "kernel_gb_s", total_gb_s(world, kernels, 1),
                     "copy_two_way_gb_s", total_gb_s(world, copies, 2), "kernel_two_way_gb_s",
                     total_gb_s(world, kernels, 2));
}

static json_t *describe_device(const World *world, int index)
{
    const Node *node = &world->machine.nodes[index];
    const Card *card = machine_card(&world->machine, index);
    if (!card)
        return json_pack("{si ss si}", "index", index, "kind", "cpu", "socket", node->socket);
    Phrase hive;
    TEXT_FORMAT(hive.text, "%llx", (unsigned long long)card->hive);
    return json_pack("{si ss si ss ss si si si ss? so}", "index", index, "kind", "gpu", "socket",
                     node->socket, "name", world_gpu_name(world, card).text, "bdf", card_address(card).text,
                     "package", node->card, "partition", node->partition, "numa_node", card->cpu, "hive",
                     card->hive ? hive.text : nullptr, "switch",
                     card->pcie_switch == NONE ? json_null() : json_integer(card->pcie_switch));
}

bool document_write_description(World *world, FILE *stream, Error *error)
{
    const SimMachine *machine = &world->machine;
    json_t *devices = json_array();
    json_t *pairs = json_array();
    for (int src = 0; src < machine->node_count; src++) {
        json_array_append_new(devices, describe_device(world, src));
        for (int dst = src < machine->cpu_count ? machine->cpu_count : 0; dst < machine->node_count; dst++) {
            json_t *pair = describe_pair(world, src, dst);
            if (pair)
                json_array_append_new(pairs, pair);
        }
    }
    return write_document(json_pack("{si si so so}", "copy_start_ns", COPY_START_NS, "kernel_start_ns",
                                    KERNEL_START_NS, "devices", devices, "pairs", pairs),
                          stream, error);
}
