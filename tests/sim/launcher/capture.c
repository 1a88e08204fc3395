#include "launcher/capture.h"

#include "launcher/catalogue.h"
#include "launcher/wiring.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NODES_FOLDER "%s/sys/class/kfd/kfd/topology/nodes"
#define CARD_FOLDER "%s/sys/class/drm/card%d/device"
#define NUMBERS_MAX 1024
#define GFX900 90000
#define GFX1030 100300
#define NAVI21_ID 0x73bf
#define OTHER_SOCKET_DISTANCE 20

typedef struct File {
    char text[4096]; /* empty if it is missing */
} File;

typedef struct Capture {
    const char *root;
    SimMachine *machine;
    int nodes[NUMBERS_MAX]; /* ours, by KFD's number; NONE where there is none */
} Capture;

[[gnu::format(printf, 1, 2)]]
static File read_file(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    File file = {""};
    FILE *stream = fopen(path, "re");
    if (stream) {
        file.text[fread(file.text, 1, sizeof file.text - 1, stream)] = '\0';
        fclose(stream);
    }
    return file;
}

/* 0 if the file has no such line. */
static uint64_t property(const File *file, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = file->text; (at = strstr(at, name)); at++)
        if ((at == file->text || at[-1] == '\n') && at[length] == ' ')
            return strtoull(at + length, nullptr, 10);
    return 0;
}

static int small_property(const File *file, const char *name)
{
    return (int)MIN(property(file, name), INT_MAX);
}

/* A node's links, direct ones first, whatever its own counts claim. False after the last. */
static bool read_link(const Capture *capture, int number, int *cursor, KfdLink *link, int *to)
{
    while (*cursor < 2 * NUMBERS_MAX) {
        bool indirect = *cursor >= NUMBERS_MAX;
        File file = read_file(NODES_FOLDER "/%d/%s/%d/properties", capture->root, number,
                              indirect ? "p2p_links" : "io_links", *cursor % NUMBERS_MAX);
        *cursor = file.text[0] ? *cursor + 1 : (indirect + 1) * NUMBERS_MAX;
        int target = small_property(&file, "node_to");
        *to = target < NUMBERS_MAX ? capture->nodes[target] : NONE;
        *link = (KfdLink){small_property(&file, "type"),          small_property(&file, "weight"),
                          small_property(&file, "min_bandwidth"), small_property(&file, "max_bandwidth"),
                          small_property(&file, "flags"),         indirect};
        if (link->type != KFD_NO_LINK && *to != NONE)
            return true;
    }
    return false;
}

/* The CPU node, among those added so far, that is linked directly and most closely, within a distance. */
static int nearest_cpu(const Capture *capture, int number, int distance)
{
    int nearest = NONE;
    KfdLink link;
    for (int cursor = 0, to; read_link(capture, number, &cursor, &link, &to);) {
        if (to < capture->machine->cpu_count && !link.indirect && link.weight < distance) {
            distance = link.weight;
            nearest = to;
        }
    }
    return nearest;
}

static bool add_cpu(Capture *capture, int number, Error *error)
{
    SimMachine *machine = capture->machine;
    if (machine->cpu_count == CPU_NODES_MAX)
        return error_set(error, "%s has more than %d CPU nodes", capture->root, CPU_NODES_MAX);
    int neighbour = nearest_cpu(capture, number, OTHER_SOCKET_DISTANCE);
    File bank = read_file(NODES_FOLDER "/%d/mem_banks/0/properties", capture->root, number);
    capture->nodes[number] = machine->node_count;
    wiring_add_cpu(machine, neighbour == NONE ? machine->cpu_count : machine->nodes[neighbour].socket,
                   bank.text[0] ? property(&bank, "size_in_bytes") : NODE_MEMORY_BYTES);
    return true;
}

/* Takes the least of each hop above the card, if the capture has the PCI tree. Speeds may have been idle. */
static void read_slot(const Capture *capture, Card *card)
{
    char link[PATH_MAX];
    char path[PATH_MAX];
    TEXT_FORMAT(link, "%s/sys/bus/pci/devices/%s", capture->root, card_address(card).text);
    for (char *end = realpath(link, path) ? strrchr(path, '/') : nullptr; end; end = strrchr(path, '/')) {
        double gt_s = strtod(read_file("%s/max_link_speed", path).text, nullptr);
        while (gt_s > 0 && card->slot.generation > 1 && pcie_gt_s(card->slot.generation) > gt_s)
            card->trained.generation = --card->slot.generation;
        long best = strtol(read_file("%s/max_link_width", path).text, nullptr, 10);
        long trained = strtol(read_file("%s/current_link_width", path).text, nullptr, 10);
        card->slot.width = (int)(best > 0 ? MIN(best, card->slot.width) : card->slot.width);
        card->trained.width = (int)(trained > 0 ? MIN(trained, card->trained.width) : card->trained.width);
        card->trained.width = MIN(card->trained.width, card->slot.width);
        *end = '\0';
    }
}

static Card *card_on_bus(SimMachine *machine, int domain, int bus)
{
    for (int i = 0; i < machine->card_count; i++)
        if (machine->cards[i].domain == domain && machine->cards[i].bus == bus)
            return &machine->cards[i];
    return nullptr;
}

static Card *add_card(Capture *capture, int number, const File *file, int domain, int bus)
{
    SimMachine *machine = capture->machine;
    int version = small_property(file, "gfx_target_version");
    GpuModel model = catalogue_model(version ? version : GFX900, small_property(file, "device_id") & 0xFFFF);
    while (card_on_bus(machine, domain, bus))
        bus = (bus + 8) % BUS_COUNT;
    int cpu = nearest_cpu(capture, number, INT_MAX);
    Card *card = wiring_add_card(machine, &model, bus, MAX(cpu, 0));
    card->domain = domain;
    card->hive = property(file, "hive_id");
    card->unique_id = property(file, "unique_id");
    read_slot(capture, card);
    return card;
}

static bool add_gpu(Capture *capture, int number, const File *file, Error *error)
{
    SimMachine *machine = capture->machine;
    int location = small_property(file, "location_id");
    int domain = small_property(file, "domain") & 0xFFFF;
    int bus = (location >> 8) % BUS_COUNT;
    /* A partition's number stands in the function's bits. */
    Card *card = location % PARTITIONS_MAX ? card_on_bus(machine, domain, bus) : nullptr;
    if (card ? card->partitions == PARTITIONS_MAX : machine->card_count == CARDS_MAX)
        return error_set(error, "%s has more than %d GPUs, or more than %d partitions of one", capture->root,
                         CARDS_MAX, PARTITIONS_MAX);
    if (!card)
        card = add_card(capture, number, file, domain, bus);

    File bank = read_file(NODES_FOLDER "/%d/mem_banks/0/properties", capture->root, number);
    if (card->model.dies == 1 && property(&bank, "size_in_bytes") >= SMALL_BAR_BYTES)
        card->model.memory_bytes = MIN(property(&bank, "size_in_bytes"), 512 * GIB);
    card->small_bar = property(&bank, "heap_type") == HEAP_PRIVATE;
    capture->nodes[number] = machine->node_count;
    wiring_add_partition(machine, card);
    return true;
}

static bool add_nodes(Capture *capture, bool gpus, Error *error)
{
    for (int number = 0; number < NUMBERS_MAX; number++) {
        File file = read_file(NODES_FOLDER "/%d/properties", capture->root, number);
        bool is_gpu = property(&file, "simd_count");
        if (gpus && is_gpu && !add_gpu(capture, number, &file, error))
            return false;
        if (!gpus && !is_gpu && property(&file, "cpu_cores_count") && !add_cpu(capture, number, error))
            return false;
    }
    return true;
}

/* Levels read "1: 8.0GT/s, x8 619Mhz *", and the highest comes last. */
static void read_top_level(const File *levels, Card *card)
{
    const char *last = strrchr(levels->text, ':');
    const char *lanes = last ? strchr(last, 'x') : nullptr;
    long width = lanes ? strtol(lanes + 1, nullptr, 10) : 0;
    if (width <= 0)
        return;
    while (card->slot.generation > 1 && pcie_gt_s(card->slot.generation) > strtod(last + 1, nullptr))
        card->slot.generation--;
    card->slot.width = (int)MIN(width, card->slot.width);
    card->trained = card->slot;
}

/* Without KFD's nodes the processor is not known, so each card is a gfx1030 with its own slot and memory. */
static void add_drm_cards(const Capture *capture)
{
    SimMachine *machine = capture->machine;
    GpuModel model = catalogue_model(GFX1030, NAVI21_ID);
    for (int number = 0; number < NUMBERS_MAX && machine->card_count < CARDS_MAX; number++) {
        File uevent = read_file(CARD_FOLDER "/uevent", capture->root, number);
        const char *address = strstr(uevent.text, "PCI_SLOT_NAME=");
        const char *colon = address ? strchr(address, ':') : nullptr;
        int bus = colon ? (int)(strtoul(colon + 1, nullptr, 16) % BUS_COUNT) : 0;
        if (!colon || !strstr(uevent.text, "PCI_ID=1002:") || card_on_bus(machine, 0, bus))
            continue;
        Card *card = wiring_add_card(machine, &model, bus, 0);
        File levels = read_file(CARD_FOLDER "/pp_dpm_pcie", capture->root, number);
        read_top_level(&levels, card);
        uint64_t bytes =
            strtoull(read_file(CARD_FOLDER "/mem_info_vram_total", capture->root, number).text, nullptr, 10);
        uint64_t visible = strtoull(
            read_file(CARD_FOLDER "/mem_info_vis_vram_total", capture->root, number).text, nullptr, 10);
        if (bytes >= SMALL_BAR_BYTES)
            card->model.memory_bytes = MIN(bytes, 512 * GIB);
        card->small_bar = visible > 0 && visible < bytes;
        wiring_add_partition(machine, card);
    }
}

/* Links that KFD lists with more than one hop's weight are routed through other cards. */
static void note_xgmi(SimMachine *machine, int from, int to, const KfdLink *link)
{
    int a = machine->nodes[from].card;
    int b = machine->nodes[to].card;
    bool is_direct = link->weight == WEIGHT_XGMI_HOP || link->weight == WEIGHT_BETWEEN_PARTITIONS;
    if (link->type != KFD_XGMI || a == NONE || b == NONE || a == b || !is_direct ||
        machine->cards[a].model.xgmi_copy_gb_s == 0 || machine->cards[b].model.xgmi_copy_gb_s == 0)
        return;
    int count = link->min_mb_s ? link->max_mb_s / link->min_mb_s : 1;
    machine->cards[a].xgmi_links[b] = machine->cards[b].xgmi_links[a] = (uint8_t)MIN(MAX(count, 1), 8);
}

static void add_links(const Capture *capture)
{
    SimMachine *machine = capture->machine;
    for (int number = 0; number < NUMBERS_MAX; number++) {
        int from = capture->nodes[number];
        KfdLink link;
        for (int cursor = 0, to; from != NONE && read_link(capture, number, &cursor, &link, &to);) {
            if (to != from)
                machine->links[from][to] = link;
            note_xgmi(machine, from, to, &link);
        }
    }
    /* Between a CPU and anything else there is always a way, but PCIe peers have one only if it is listed. */
    for (int from = 0; from < machine->node_count; from++)
        for (int to = 0; to < machine->node_count; to++)
            if (from != to && machine->links[from][to].type == KFD_NO_LINK &&
                MIN(from, to) < machine->cpu_count)
                machine->links[from][to] = wiring_link(machine, from, to);
    for (int card = 0; card < machine->card_count; card++)
        if (machine->cards[card].small_bar)
            wiring_shrink_bar(machine, card);
}

bool capture_read(SimMachine *machine, const char *root, Error *error)
{
    struct stat status;
    if (stat(root, &status) != 0 || !S_ISDIR(status.st_mode))
        return error_set(error, "'%s' is neither a folder nor one of " MACHINE_NAMES, root);
    Capture capture = {.root = root, .machine = machine};
    for (int number = 0; number < NUMBERS_MAX; number++)
        capture.nodes[number] = NONE;
    if (!add_nodes(&capture, false, error))
        return false;
    if (!machine->cpu_count)
        wiring_add_cpu(machine, 0, NODE_MEMORY_BYTES);
    if (!add_nodes(&capture, true, error))
        return false;
    if (!machine->card_count)
        add_drm_cards(&capture);
    if (!machine->card_count)
        return error_set(error, "no GPU is described in " NODES_FOLDER " or in sys/class/drm", root);
    add_links(&capture);
    catalogue_fit_host(machine);
    return true;
}
