#include "system/kfd_links.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>

/* From the kernel's kfd_crat.h. */
#define KFD_LINK_XGMI 11
#define KFD_FLAGS_VALID 1
#define KFD_FLAGS_NO_PEER_DMA 16

/* One kind of trouble, told once however often it occurs. */
typedef struct Oddity {
    int count;
    Phrase first;
} Oddity;

typedef struct LinkReader {
    Kfd *kfd;
    Machine *machine;
    int device_of[KFD_NODE_NUMBERS];
    bool listed[KFD_NODE_NUMBERS]; /* a node with neither CPUs nor a GPU is no device */
    Oddity garbled;
    Oddity lacking;
    Oddity misfiled;
} LinkReader;

static void notice(Oddity *oddity, int count, const KfdNode *node, const char *kind, const char *name)
{
    if (oddity->count == 0)
        TEXT_FORMAT(oddity->first.text, "nodes/%d/%s%s%s", node->number, kind, name[0] ? "/" : "", name);
    oddity->count += MIN(count, KFD_NODE_NUMBERS);
}

static void set_link(Machine *machine, int src, int dst, const char *properties)
{
    Link *link = machine_link(machine, src, dst);
    int flags = MAX(keyed_int(properties, "flags"), 0);
    if (link->type != LINK_NONE || (flags & KFD_FLAGS_VALID && flags & KFD_FLAGS_NO_PEER_DMA))
        return;
    if (!machine_is_gpu(machine, src) && !machine_is_gpu(machine, dst))
        link->type = LINK_CPU;
    else
        link->type = keyed_int(properties, "type") == KFD_LINK_XGMI ? LINK_XGMI : LINK_PCIE;
    link->access = true;
    link->weight = keyed_int(properties, "weight");
    int mb_s = keyed_int(properties, "max_bandwidth");
    link->nominal_gb_s = mb_s > 0 ? mb_s / 1000.0 : NAN;
}

static void read_link(LinkReader *reader, const KfdNode *node, const Folder *links, const char *kind,
                      const char *name)
{
    Folder folder = folder_enter(links, "%s", name);
    char properties[ATTRIBUTE_SIZE];
    bool flawed = false;
    /* A link to a node that a cgroup hides cannot be read either. */
    if (!folder_read_lines(&folder, "properties", "flags", properties, sizeof properties, &flawed) &&
        reader->kfd->denied_count > 0)
        return;
    int to = keyed_int(properties, "node_to");
    bool usable = to != UNKNOWN && to < KFD_NODE_NUMBERS && keyed_int(properties, "type") != UNKNOWN;
    if (flawed || !usable)
        notice(&reader->garbled, 1, node, kind, name);
    if (!usable)
        return;
    if (keyed_int(properties, "node_from") != node->number)
        notice(&reader->misfiled, 1, node, kind, name);
    if (reader->device_of[to] != UNKNOWN)
        set_link(reader->machine, reader->device_of[node->number], reader->device_of[to], properties);
    else if (reader->kfd->denied_count == 0 && !reader->listed[to])
        kfd_mark_damaged(reader->kfd, to);
}

static void read_links(LinkReader *reader, const KfdNode *node, const char *kind, int expected)
{
    Folder links = folder_enter(&reader->kfd->folder, "%d/%s", node->number, kind);
    Listing listing;
    int found = 0;
    folder_list(&links, &listing);
    for (int i = 0; i < listing.count; i++)
        if (numbered_name(listing.names[i], "") != UNKNOWN) {
            read_link(reader, node, &links, kind, listing.names[i]);
            found++;
        }
    listing_free(&listing);
    if (found < expected)
        notice(&reader->lacking, expected - found, node, kind, "");
}

/* Sets the link from `src` to `dst` as the way through `via`, if there is none and both halves are there. */
static void route(Machine *machine, int src, int via, int dst, LinkType type)
{
    const Link *first = machine_link(machine, src, via);
    const Link *second = machine_link(machine, via, dst);
    Link *link = machine_link(machine, src, dst);
    if (link->type != LINK_NONE || !first->access || !second->access)
        return;
    link->type = type;
    link->access = true;
    if (first->weight == UNKNOWN || second->weight == UNKNOWN ||
        ckd_add(&link->weight, first->weight, second->weight))
        link->weight = UNKNOWN;
}

/* A GPU reaches every CPU node through its own. Kernels without p2p_links leave that to the runtime. */
static void route_to_far_cpus(Machine *machine)
{
    int cpu_count = machine_count(machine, DEVICE_CPU);
    for (int gpu = cpu_count; gpu < machine->device_count; gpu++) {
        int near = 0;
        while (near < cpu_count && !machine_link(machine, gpu, near)->access)
            near++;
        for (int far = 0; near < cpu_count && far < cpu_count; far++) {
            LinkType type = machine_link(machine, gpu, near)->type;
            route(machine, gpu, near, far, type);
            route(machine, far, near, gpu, type);
        }
    }
}

/* Fills a GPU's lost links from their other ends, and tells whether it then has one to a CPU. */
static bool restore_links(Machine *machine, int gpu)
{
    bool has_home = false;
    for (int other = 0; other < machine->device_count; other++) {
        Link *link = machine_link(machine, gpu, other);
        const Link *back = machine_link(machine, other, gpu);
        if (link->type == LINK_NONE && back->access) {
            link_copy_wire(link, back);
            link->access = true;
        }
        has_home |= link->access && !machine_is_gpu(machine, other);
    }
    return has_home;
}

/* Direct links come first. A GPU that has lost the one to its own CPU would seem to belong to a far one. */
static void read_every_node(LinkReader *reader)
{
    const Kfd *kfd = reader->kfd;
    bool damaged[KFD_NODE_NUMBERS] = {false};
    for (int i = 0; i < kfd->node_count; i++) {
        const KfdNode *node = &kfd->nodes[i];
        int before = reader->garbled.count + reader->lacking.count;
        if (reader->device_of[node->number] != UNKNOWN)
            read_links(reader, node, "io_links", node->io_link_count);
        damaged[i] = kfd_is_gpu(node) && reader->garbled.count + reader->lacking.count > before;
    }
    for (int i = 0; i < kfd->node_count; i++)
        damaged[i] = damaged[i] && !restore_links(reader->machine, reader->device_of[kfd->nodes[i].number]);
    for (int i = 0; i < kfd->node_count; i++)
        if (reader->device_of[kfd->nodes[i].number] != UNKNOWN && !damaged[i])
            read_links(reader, &kfd->nodes[i], "p2p_links", kfd->nodes[i].p2p_link_count);
}

static void tell(Report *report, const Oddity *oddity, const char *trouble)
{
    if (oddity->count > 0)
        report_add_note(report, "%d of the driver's links %s %s, first in %s", oddity->count,
                        oddity->count == 1 ? "is" : "are", trouble, oddity->first.text);
}

void kfd_read_links(Kfd *kfd, Report *report)
{
    Machine *machine = &report->machine;
    LinkReader reader = {.kfd = kfd, .machine = machine};
    for (int i = 0; i < KFD_NODE_NUMBERS; i++)
        reader.device_of[i] = UNKNOWN;
    for (int i = 0; i < kfd->node_count; i++)
        reader.listed[kfd->nodes[i].number] = true;
    for (int i = 0; i < machine->device_count; i++) {
        int number = machine->devices[i].kfd_node;
        if (number != UNKNOWN && reader.device_of[number] == UNKNOWN) {
            reader.device_of[number] = i;
        } else if (number != UNKNOWN) { /* an old APU: its CPU and GPU are one node, with one memory */
            machine_link(machine, i, reader.device_of[number])->type = LINK_MEMORY;
            machine_link(machine, i, reader.device_of[number])->access = true;
        }
    }
    read_every_node(&reader);
    route_to_far_cpus(machine);
    tell(report, &reader.garbled, "garbled or cut short");
    tell(report, &reader.lacking, "missing");
    tell(report, &reader.misfiled, "marked as another node's (node_from)");
}
