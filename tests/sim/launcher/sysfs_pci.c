#include "launcher/sysfs.h"

#include <inttypes.h>
#include <string.h>

#define CLASS_BRIDGE 0x060400
#define IDLE_VRAM_BYTES (10 * MIB)

typedef struct Identity {
    int vendor;
    int device;
    int class_code;
    const char *driver;
} Identity;

static const Identity root_port = {0x1022, 0x1483, CLASS_BRIDGE, "pcieport"};
static const Identity switch_port = {0x1000, 0xc030, CLASS_BRIDGE, "pcieport"};
static const Identity card_upstream_port = {0x1022, 0x14c7, CLASS_BRIDGE, "pcieport"};
static const Identity card_downstream_port = {0x1002, 0x14c8, CLASS_BRIDGE, "pcieport"};
static const Identity network_card = {0x15b3, 0x1021, 0x020700, "mlx5_core"};

/* One end of a link. */
typedef struct Port {
    PcieLink best;
    PcieLink trained;
    bool idles;
} Port;

typedef struct Switch {
    Folder upstream;
    int inner_bus;
    int ports;
} Switch;

typedef struct Bus {
    World *world;
    const Card *card; /* the one whose path is being written */
    bool taken[BUS_COUNT];
    Switch switches[CARDS_MAX];
    int functions;
    int network_cards;
} Bus;

/* The free number nearest below the card's own, less a gap for the bridges that are still to come. */
static int take_bus(Bus *bus, int gap)
{
    int number = (bus->card->bus - gap + BUS_COUNT) % BUS_COUNT;
    while (bus->taken[number])
        number = (number + BUS_COUNT - 1) % BUS_COUNT;
    bus->taken[number] = true;
    return number;
}

static void write_port(const Folder *function, Port port)
{
    folder_write(function, "max_link_speed", "%.1f GT/s PCIe\n", pcie_gt_s(port.best.generation));
    folder_write(function, "max_link_width", "%d\n", port.best.width);
    folder_write(function, "current_link_speed", "%.1f GT/s PCIe\n", pcie_gt_s(port.trained.generation));
    folder_write(function, "current_link_width", "%d\n", port.trained.width);
    if (port.idles)
        folder_write(function, IDLE_PREFIX "current_link_speed", "%.1f GT/s PCIe\n", pcie_gt_s(1));
    folder_write_corrected_errors(function, 0);
    folder_write(function, "aer_dev_nonfatal", "Undefined 0\nDLP 0\nCmpltTO 0\nTOTAL_ERR_NONFATAL 0\n");
    folder_write(function, "aer_dev_fatal", "Undefined 0\nDLP 0\nCmpltTO 0\nTOTAL_ERR_FATAL 0\n");
}

static Folder add_function(Bus *bus, const Folder *parent, int number, int slot, Identity identity, Port port)
{
    const Card *card = bus->card;
    Folder function = folder_make(parent, "%04x:%02x:%02x.0", card->domain, number, slot);
    const char *address = folder_name(&function);
    folder_write(&function, "vendor", "0x%04x\n", identity.vendor);
    folder_write(&function, "device", "0x%04x\n", identity.device);
    folder_write(&function, "class", "0x%06x\n", identity.class_code);
    folder_write(&function, "numa_node", "%d\n", bus->world->machine.cpu_count > 1 ? card->cpu : NONE);
    write_port(&function, port);

    Folder devices = folder_make(nullptr, "sys/bus/pci/devices");
    folder_link(&devices, address, &function);
    Folder driver = folder_make(nullptr, "sys/bus/pci/drivers/%s", identity.driver);
    folder_link(&driver, address, &function);
    folder_link(&function, "driver", &driver);
    if (identity.class_code == CLASS_BRIDGE)
        return function;

    folder_write(&function, "uevent", "DRIVER=%s\nPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
                 identity.driver, identity.class_code, identity.vendor, identity.device, address);
    folder_write(&function, "local_cpulist", "%s\n", sysfs_cpu_list(card->cpu, 1).text);
    folder_write(&function, "local_cpus", "%s\n", sysfs_cpu_mask(card->cpu, 1).text);
    Folder group = folder_make(nullptr, "sys/kernel/iommu_groups/%d", bus->functions++);
    folder_write(&group, "type", "identity\n");
    folder_link(&function, "iommu_group", &group);
    Folder members = folder_make(&group, "devices");
    folder_link(&members, address, &function);
    return function;
}

static Folder add_root_port(Bus *bus, int gap, Port port)
{
    int number = take_bus(bus, gap);
    Folder root = folder_make(nullptr, "sys/devices/pci%04x:%02x", bus->card->domain, number);
    return add_function(bus, &root, number, 1, root_port, port);
}

static void add_class_member(const Folder *function, const char *class_name, const Folder *member)
{
    Folder members = folder_make(nullptr, "sys/class/%s", class_name);
    folder_link(&members, folder_name(member), member);
    folder_link(member, "device", function);
}

static void add_network_card(Bus *bus, const Folder *parent, Port port)
{
    Folder function = add_function(bus, parent, take_bus(bus, -8), 0, network_card, port);
    Folder interface = folder_make(&function, "net/ib%d", bus->network_cards);
    add_class_member(&function, "net", &interface);
    Folder adapter = folder_make(&function, "infiniband/mlx5_%d", bus->network_cards++);
    add_class_member(&function, "infiniband", &adapter);
}

/* The port that the card is plugged into. Each switch also holds a network card. */
static Folder add_slot(Bus *bus, Port slot)
{
    if (bus->card->pcie_switch == NONE)
        return add_root_port(bus, 3, slot);
    Switch *above = &bus->switches[bus->card->pcie_switch];
    if (!above->ports) {
        Port full = {slot.best, slot.best, false};
        Folder root = add_root_port(bus, 5, full);
        above->upstream = add_function(bus, &root, take_bus(bus, 4), 0, switch_port, full);
        above->inner_bus = take_bus(bus, 3);
        Folder port =
            add_function(bus, &above->upstream, above->inner_bus, above->ports++, switch_port, full);
        add_network_card(bus, &port, full);
    }
    return add_function(bus, &above->upstream, above->inner_bus, above->ports++, switch_port, slot);
}

static void write_drm_nodes(World *world, const Folder *function, int card)
{
    const SimMachine *machine = &world->machine;
    Folder dri = folder_make(nullptr, "dev/dri");
    for (int node = machine->cpu_count; node < machine->node_count; node++) {
        if (machine->nodes[node].card != card)
            continue;
        int number = node - machine->cpu_count;
        bool first = machine->nodes[node].partition == 0;
        Folder owner = first ? *function : folder_make(nullptr, "sys/devices/platform/amdgpu_xcp_%d", number);
        Folder nodes[] = {folder_make(&owner, "drm/card%d", number),
                          folder_make(&owner, "drm/renderD%d", machine_render_minor(machine, node))};
        for (size_t i = 0; i < COUNT_OF(nodes); i++) {
            add_class_member(&owner, "drm", &nodes[i]);
            folder_device(&dri, folder_name(&nodes[i]));
        }
        bool shows = world_card_fault(world, FAULT_DISPLAY, card);
        if (first && (shows || machine->cards[card].model.gfx_version >= 100000)) {
            Folder connector = folder_make(&nodes[0], "card%d-DP-%d", number, card + 1);
            folder_write(&connector, "status", shows ? "connected\n" : "disconnected\n");
            folder_write(&connector, "enabled", shows ? "enabled\n" : "disabled\n");
            folder_write(&connector, "dpms", shows ? "On\n" : "Off\n");
            add_class_member(&nodes[0], "drm", &connector);
        }
    }
}

static void write_levels(const Folder *function, const char *name, PcieLink link, bool idle)
{
    folder_write(function, name, "0: 2.5GT/s, x%d 310Mhz %s\n1: %.1fGT/s, x%d 619Mhz %s\n", link.width,
                 idle ? "*" : "", pcie_gt_s(link.generation), link.width, idle ? "" : "*");
}

static void write_amdgpu_files(World *world, const Folder *function, int index)
{
    const Card *card = &world->machine.cards[index];
    uint64_t memory_bytes = card->model.memory_bytes;
    uint64_t bar_bytes = SMALL_BAR_BYTES;
    while (!card->small_bar && bar_bytes < memory_bytes)
        bar_bytes *= 2;
    uint64_t bar = (uint64_t)(index + 1) << 39;
    folder_write(function, "resource", "0x%016" PRIx64 " 0x%016" PRIx64 " 0x000000000014220c\n", bar,
                 bar + bar_bytes - 1);

    bool busy = world_card_fault(world, FAULT_BUSY, index);
    folder_write(function, "mem_info_vram_total", "%" PRIu64 "\n", memory_bytes);
    folder_write(function, "mem_info_vis_vram_total", "%" PRIu64 "\n", MIN(bar_bytes, memory_bytes));
    folder_write(function, "mem_info_vram_used", "%" PRIu64 "\n",
                 IDLE_VRAM_BYTES + (busy ? BUSY_VRAM_BYTES : 0));
    folder_write(function, "mem_info_gtt_total", "%" PRIu64 "\n",
                 world->machine.nodes[card->cpu].memory_bytes / 2);
    folder_write(function, "gpu_busy_percent", "%d\n", busy ? 97 : 0);
    folder_write(function, "pcie_replay_count", "0\n");
    folder_write(function, "dma_mask_bits", "%d\n", card->model.gfx_version < 100000 ? 48 : 44);
    folder_write(function, "product_name", "%s\n", world_gpu_name(world, card).text);
    if (card->unique_id)
        folder_write(function, "unique_id", "%016" PRIx64 "\n", card->unique_id);
    Folder power = folder_make(function, "power");
    folder_write(&power, "runtime_status", "active\n");

    if (!card->model.integrated)
        write_levels(function, "pp_dpm_pcie", card->trained, false);
    if (world->machine.links_idle)
        write_levels(function, IDLE_PREFIX "pp_dpm_pcie", card->trained, true);
    if (card->model.dies > 1) {
        int count = card->partitions;
        const char *mode = count > 4    ? "CPX"
                           : count == 4 ? "QPX"
                           : count == 3 ? "TPX"
                           : count == 2 ? "DPX"
                                        : "SPX";
        folder_write(function, "current_compute_partition", "%s\n", mode);
        folder_write(function, "current_memory_partition", "NPS1\n");
    }
}

static void add_card(Bus *bus, int index)
{
    const Card *card = bus->card;
    bool idles = bus->world->machine.links_idle;
    PcieLink best = {card->model.pcie_generation, 16};
    Port inside = {best, best, false};
    Folder parent = add_slot(bus, (Port){card->slot, card->trained, idles});
    if (!card->model.integrated) {
        parent = add_function(bus, &parent, take_bus(bus, 2), 0, card_upstream_port,
                              (Port){best, card->trained, idles});
        parent = add_function(bus, &parent, take_bus(bus, 1), 0, card_downstream_port, inside);
    }
    int class_code = card->model.gfx_version >= 100000 ? 0x030000
                     : card->model.dies > 1            ? 0x120000
                                                       : 0x038000;
    Identity identity = {0x1002, card->model.device_id, class_code, "amdgpu"};
    Folder function = add_function(bus, &parent, card->bus, 0, identity, inside);
    write_amdgpu_files(bus->world, &function, index);
    write_drm_nodes(bus->world, &function, index);
}

void sysfs_write_pci(World *world)
{
    const SimMachine *machine = &world->machine;
    Bus bus = {.world = world};
    for (int i = 0; i < machine->card_count; i++)
        bus.taken[machine->cards[i].bus] = true;
    for (int i = 0; i < machine->card_count; i++) {
        bus.card = &machine->cards[i];
        add_card(&bus, i);
    }
    /* A server without switches has a network card beside every fourth GPU. */
    for (int i = 3; i < machine->card_count && machine->cards[i].pcie_switch == NONE; i += 4) {
        bus.card = &machine->cards[i];
        Port port = {bus.card->slot, bus.card->slot, false};
        Folder root = add_root_port(&bus, -7, port);
        add_network_card(&bus, &root, port);
    }
    folder_make(nullptr, "sys/class/iommu/ivhd0");
}
