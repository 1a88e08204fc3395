/* docs/simulator.md says what these rates follow. */
#include "launcher/catalogue.h"

#include "launcher/wiring.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

static constexpr uint64_t FIRST_HIVE = 0xAEFD5C1B00000001;

#define MI200_FAMILY                                                                                         \
    .gfx_version = GFX90A, .dies = 1, .memory_bytes = 64 * GIB, .cache_kib = 8192,                           \
    .memory_width_bits = 4096, .memory_mhz = 1600, .memory_gb_s = 1300, .host_engines = 2,                   \
    .xgmi_engines = 3, .engine_gb_s = 50, .pcie_generation = 4, .xgmi_nominal_mb_s = 50000

static const GpuModel mi210 = {
    MI200_FAMILY,           .name = "AMD Instinct MI210", .device_id = 0x740f,
    .compute_units = 104,   .pcie_one_way_share = 0.89,   .pcie_two_way_share = 0.72,
    .xgmi_copy_gb_s = 42.2, .xgmi_kernel_gb_s = 40,
};

static const GpuModel mi250x = {
    MI200_FAMILY,         .name = "AMD Instinct MI250X", .device_id = 0x7408,
    .compute_units = 110, .pcie_one_way_share = 0.90,    .pcie_two_way_share = 0.755,
    .xgmi_copy_gb_s = 40, .xgmi_kernel_gb_s = 38,
};

static const GpuModel mi300x = {
    .name = "AMD Instinct MI300X",
    .gfx_version = 90402,
    .device_id = 0x74a1,
    .compute_units = 304,
    .dies = 8,
    .memory_bytes = 192 * GIB,
    .cache_kib = 256 * 1024,
    .memory_width_bits = 8192,
    .memory_mhz = 1300,
    .memory_gb_s = 3900,
    .host_engines = 2,
    .xgmi_engines = 14,
    .engine_gb_s = 60,
    .pcie_generation = 5,
    .pcie_one_way_share = 0.885,
    .pcie_two_way_share = 0.76,
    .xgmi_nominal_mb_s = 64000,
    .xgmi_copy_gb_s = 48.6,
    .xgmi_kernel_gb_s = 48.4,
};

static const GpuModel radeon = {
    .name = "AMD Radeon RX 6900 XT",
    .gfx_version = 100300,
    .device_id = 0x73bf,
    .compute_units = 80,
    .dies = 1,
    .memory_bytes = 16 * GIB,
    .cache_kib = 128 * 1024,
    .memory_width_bits = 256,
    .memory_mhz = 1000,
    .memory_gb_s = 450,
    .host_engines = 2,
    .engine_gb_s = 50,
    .pcie_generation = 4,
    .pcie_one_way_share = 0.90,
    .pcie_two_way_share = 0.82,
};

static const GpuModel phoenix = {
    .name = "AMD Radeon 780M",
    .gfx_version = 110003,
    .device_id = 0x15bf,
    .compute_units = 12,
    .dies = 1,
    .memory_bytes = 16 * GIB,
    .cache_kib = 2048,
    .memory_width_bits = 128,
    .memory_mhz = 2800,
    .memory_gb_s = 60,
    .host_engines = 1,
    .engine_gb_s = 50,
    .pcie_generation = 4,
    .pcie_one_way_share = 0.90,
    .pcie_two_way_share = 0.82,
    .integrated = true,
};

static bool is_apu(int gfx_version)
{
    static const int versions[] = {90002, 90012, 100303, 100305, 100306, 110003, 110500, 110501, 110502};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] == gfx_version)
            return true;
    return false;
}

GpuModel catalogue_model(int gfx_version, int device_id)
{
    GpuModel model = mi210;
    if (is_apu(gfx_version))
        model = phoenix;
    else if (gfx_version >= 100000)
        model = radeon;
    else if (gfx_version > GFX90A)
        model = mi300x;
    else if (device_id == mi250x.device_id || device_id == 0x740c)
        model = mi250x;
    if (model.device_id != device_id)
        TEXT_FORMAT(model.name, "AMD GPU %04x", device_id);
    model.gfx_version = gfx_version;
    model.device_id = device_id;
    return model;
}

void catalogue_fit_host(SimMachine *machine)
{
    const GpuModel *model = &machine->cards[0].model;
    bool newer = model->pcie_generation >= 5;
    machine->socket_memory_gb_s = model->integrated ? model->memory_gb_s : newer ? 320 : 160;
    machine->socket_link_gb_s = newer ? 64 : 48;
    machine->socket_link_two_way_gb_s = 80;
}

static void add_cpus(SimMachine *machine, int sockets, int nodes_per_socket)
{
    for (int i = 0; i < sockets * nodes_per_socket; i++)
        wiring_add_cpu(machine, i / nodes_per_socket, NODE_MEMORY_BYTES);
}

static Card *add_card(SimMachine *machine, const GpuModel *model, int bus, int cpu, int partitions)
{
    Card *card = wiring_add_card(machine, model, bus, cpu);
    for (int i = 0; i < partitions; i++)
        wiring_add_partition(machine, card);
    return card;
}

static void connect(SimMachine *machine, int a, int b, int links, uint64_t hive)
{
    machine->cards[a].xgmi_links[b] = machine->cards[b].xgmi_links[a] = (uint8_t)links;
    machine->cards[a].hive = machine->cards[b].hive = hive;
}

static void connect_in_hives(SimMachine *machine, int hive_size)
{
    for (int a = 0; a < machine->card_count; a++)
        for (int b = 0; b < a; b++)
            if (a / hive_size == b / hive_size)
                connect(machine, a, b, 1, FIRST_HIVE + (uint64_t)(a / hive_size));
}

static void build_mi210(SimMachine *machine)
{
    /* As on real machines, KFD's order is not that of the bus. */
    static const int buses[] = {0x63, 0x43, 0x03, 0x26, 0xe3, 0xc3, 0x83, 0xa3};
    add_cpus(machine, 2, 1);
    for (int i = 0; i < 8; i++)
        add_card(machine, &mi210, buses[i], i / 4, 1);
    connect_in_hives(machine, 4);
}

static void build_mi250x(SimMachine *machine)
{
    static const int cpus[] = {3, 1, 0, 2};
    static const int links[][3] = {{0, 1, 4}, {2, 3, 4}, {4, 5, 4}, {6, 7, 4}, {0, 6, 2}, {2, 4, 2},
                                   {0, 2, 1}, {1, 3, 1}, {1, 5, 1}, {3, 7, 1}, {4, 6, 1}, {5, 7, 1}};
    add_cpus(machine, 1, 4);
    for (int i = 0; i < 8; i++)
        add_card(machine, &mi250x, 0xc1 + i / 2 * 8 + i % 2 * 4, cpus[i / 2], 1);
    for (size_t i = 0; i < COUNT_OF(links); i++)
        connect(machine, links[i][0], links[i][1], links[i][2], FIRST_HIVE);
}

static void build_mi300x(SimMachine *machine, int partitions)
{
    add_cpus(machine, 2, 1);
    for (int i = 0; i < 8; i++)
        add_card(machine, &mi300x, 0x05 + i * 0x20, i / 4, partitions)->pcie_switch = i;
    connect_in_hives(machine, 8);
}

static void build_radeon2(SimMachine *machine)
{
    add_cpus(machine, 1, 1);
    add_card(machine, &radeon, 0x03, 0, 1);
    add_card(machine, &radeon, 0x43, 0, 1);
    machine->links_idle = true;
}

static int pick(uint64_t *state, int least, int most)
{
    return least + (int)(random_fraction(state) * (most - least + 1));
}

static void build_random(SimMachine *machine, uint64_t seed)
{
    int sockets = pick(&seed, 1, 2);
    add_cpus(machine, sockets, pick(&seed, 1, 2));
    int cpu = 0;
    int pcie_switch = NONE;
    for (int i = 0, count = pick(&seed, 2, 8); i < count; i++) {
        bool joins_switch = pcie_switch != NONE && pick(&seed, 0, 2);
        if (!joins_switch) {
            cpu = pick(&seed, 0, machine->cpu_count - 1);
            pcie_switch = pick(&seed, 0, 1) ? i : NONE;
        }
        add_card(machine, &mi210, 0x08 + i * 0x10, cpu, 1)->pcie_switch = pcie_switch;
    }
    connect_in_hives(machine, 1 << pick(&seed, 0, 2));
}

bool catalogue_machine(SimMachine *machine, const char *name)
{
    const char *seed = strncmp(name, "random:", strlen("random:")) == 0 ? strchr(name, ':') + 1 : "";
    if (strcmp(name, "mi210") == 0) {
        build_mi210(machine);
    } else if (strcmp(name, "mi250x") == 0) {
        build_mi250x(machine);
    } else if (strcmp(name, "mi300x") == 0) {
        build_mi300x(machine, 1);
    } else if (strcmp(name, "mi300x-cpx") == 0) {
        build_mi300x(machine, 8);
    } else if (strcmp(name, "radeon2") == 0) {
        build_radeon2(machine);
    } else if (strcmp(name, "apu") == 0) {
        wiring_add_cpu(machine, 0, 32 * GIB);
        add_card(machine, &phoenix, 0x64, 0, 1);
    } else if (*seed && !seed[strspn(seed, "0123456789")]) {
        build_random(machine, strtoull(seed, nullptr, 10));
    } else {
        return false;
    }
    catalogue_fit_host(machine);
    wiring_list_links(machine);
    return true;
}
