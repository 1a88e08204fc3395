#include "system/kfd.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LAST_PROPERTY "max_engine_clk_ccompute"

bool kfd_is_gpu(const KfdNode *node)
{
    return node->simd_count > 0;
}

/* location_id is the bus, device and function; the driver ORs a partition's number into the function. */
static void place(KfdNode *node, const char *properties, const Bus *bus)
{
    int location = keyed_int(properties, "location_id");
    int domain = MAX(keyed_int(properties, "domain"), 0);
    if (location == UNKNOWN || location > 0xffff)
        return;
    TEXT_FORMAT(node->bdf, "%04x:%02x:%02x.%d", domain, location >> 8, location >> 3 & 31, location & 7);
    if (bus_find_gpu(bus, node->bdf))
        return;
    node->function = location & 7;
    node->bdf[strlen(node->bdf) - 1] = '0';
}

static bool parse_node(KfdNode *node, const char *properties, const Bus *bus)
{
    node->cpu_cores = keyed_int(properties, "cpu_cores_count");
    node->simd_count = keyed_int(properties, "simd_count");
    node->bank_count = keyed_int(properties, "mem_banks_count");
    node->io_link_count = keyed_int(properties, "io_links_count");
    node->p2p_link_count = keyed_int(properties, "p2p_links_count");
    if (!kfd_is_gpu(node))
        return node->cpu_cores > 0 || (node->cpu_cores == 0 && node->simd_count == 0);

    int simd_per_unit = keyed_int(properties, "simd_per_cu");
    node->compute_units = simd_per_unit > 0 ? node->simd_count / simd_per_unit : UNKNOWN;
    node->vendor_id = keyed_int(properties, "vendor_id");
    node->device_id = keyed_int(properties, "device_id");
    node->render_minor = keyed_int(properties, "drm_render_minor");
    if (!keyed_number(properties, "hive_id", &node->hive))
        node->hive = 0;
    if (!keyed_number(properties, "unique_id", &node->unique_id))
        node->unique_id = 0;
    /* What we read ends with unique_id, where there is one; the driver's file goes on to the CPU's clock. */
    node->flawed |= strstr(properties, "simd_id_base") && !strstr(properties, "unique_id") &&
                    !strstr(properties, LAST_PROPERTY);
    int version = keyed_int(properties, "gfx_target_version");
    if (version > 0)
        TEXT_FORMAT(node->gfx, "gfx%d%x%x", version / 10000, version / 100 % 100, version % 100);
    place(node, properties, bus);
    return true;
}

void kfd_mark_damaged(Kfd *kfd, int number)
{
    for (int i = 0; i < kfd->damaged_count; i++)
        if (kfd->damaged[i] == number)
            return;
    if (kfd->damaged_count < KFD_NODE_NUMBERS)
        *APPEND(kfd->damaged, kfd->damaged_count) = number;
}

static void read_node(Kfd *kfd, const char *name, const Bus *bus, int *expected)
{
    KfdNode node = {.number = numbered_name(name, "")};
    if (node.number == UNKNOWN || node.number >= KFD_NODE_NUMBERS)
        return;
    /* The driver numbers its nodes from 0, with no gaps. */
    for (; *expected < node.number; ++*expected)
        kfd_mark_damaged(kfd, *expected);
    *expected = node.number + 1;
    Folder folder = folder_enter(&kfd->folder, "%s", name);
    char properties[ATTRIBUTE_SIZE];
    if (!folder_read_lines(&folder, "properties", LAST_PROPERTY, properties, sizeof properties,
                           &node.flawed) &&
        errno == EPERM) {
        kfd->denied_count++;
    } else if (parse_node(&node, properties, bus)) {
        node.gpu_id = folder_number(&folder, "gpu_id");
        *APPEND(kfd->nodes, kfd->node_count) = node;
    } else {
        kfd_mark_damaged(kfd, node.number);
    }
}

static void mark_partitions(Kfd *kfd)
{
    for (int i = 0; i < kfd->node_count; i++)
        for (int k = 0; kfd->nodes[i].function > 0 && k < kfd->node_count; k++)
            if (strcmp(kfd->nodes[i].bdf, kfd->nodes[k].bdf) == 0)
                kfd->nodes[k].partitioned = true;
}

void kfd_read(const Folder *root, const Bus *bus, Kfd *kfd)
{
    /* The first is a link to the second. People also save the topology folder alone, or its parent. */
    static Names places = {"sys/class/kfd/kfd/topology/nodes", "sys/devices/virtual/kfd/kfd/topology/nodes",
                           "kfd/topology/nodes", "topology/nodes", "nodes"};
    *kfd = (Kfd){};
    Listing listing = {};
    for (size_t i = 0; !kfd->present && i < (folder_is_live(root) ? 2 : COUNT_OF(places)); i++) {
        kfd->folder = folder_enter(root, "%s", places[i]);
        kfd->present = folder_list(&kfd->folder, &listing);
    }
    int expected = 0;
    for (int i = 0; i < listing.count && kfd->node_count <= DEVICES_MAX; i++)
        read_node(kfd, listing.names[i], bus, &expected);
    listing_free(&listing);
    mark_partitions(kfd);
}

void kfd_free(Kfd *kfd)
{
    free(kfd->nodes);
    free(kfd->damaged);
    *kfd = (Kfd){};
}

/* The runtime cannot tell a virtual function's number from a partition's, so either one matches. */
static bool is_at(const KfdNode *node, const Device *device)
{
    size_t length = strlen(node->bdf);
    return length > 0 && strlen(device->bdf) == length && strncmp(node->bdf, device->bdf, length - 1) == 0 &&
           node->bdf[length - 1] + node->function - device->bdf[length - 1] == MAX(device->partition, 0);
}

const KfdNode *kfd_find(const Kfd *kfd, const Device *device)
{
    const KfdNode *by_address = nullptr;
    for (const KfdNode *node = kfd->nodes; node && node < kfd->nodes + kfd->node_count; node++) {
        if (!kfd_is_gpu(node))
            continue;
        if (device->kfd_node != UNKNOWN ? node->number == device->kfd_node
                                        : device->kfd_gpu_id > 0 && node->gpu_id == device->kfd_gpu_id)
            return node;
        if (!by_address && is_at(node, device))
            by_address = node;
    }
    return by_address;
}

int kfd_device_of(const KfdNode *node, const Machine *machine)
{
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && machine->devices[i].kfd_node == node->number)
            return i;
    return UNKNOWN;
}

int kfd_count_at(const Kfd *kfd, const char *bdf)
{
    int count = 0;
    for (int i = 0; i < kfd->node_count; i++)
        count += kfd_is_gpu(&kfd->nodes[i]) && strcmp(kfd->nodes[i].bdf, bdf) == 0;
    return count;
}
