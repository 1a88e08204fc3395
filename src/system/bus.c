#include "system/bus.h"

#include "system/recorder.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Base classes of the PCI Code and ID Assignment Specification. */
enum { CLASS_NETWORK = 0x02, CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };

/* The ES1000 is the console of many older servers. */
#define SERVER_CONSOLE_ID 0x515e

bool bus_is_address(const char *text)
{
    size_t domain = strspn(text, HEX_DIGITS);
    const char *rest = text + domain;
    return domain >= 4 && domain <= 8 && strlen(rest) == 8 && rest[0] == ':' && rest[3] == ':' &&
           rest[6] == '.' && strspn(rest, HEX_DIGITS ":.") == 8;
}

/* The value of KEY= in a uevent file. */
static void uevent_value(const char *uevent, const char *key, char *value, size_t size)
{
    const char *at = strstr(uevent, key);
    at = at ? at + strlen(key) : "";
    text_format(value, size, "%.*s", (int)strcspn(at, "\r\n"), at);
}

/* Captures of a card's folder alone may hold nothing but its uevent. `function` has its folder. */
static void identify(BusFunction *function)
{
    char uevent[ATTRIBUTE_SIZE];
    char ids[16];
    folder_read(&function->folder, "uevent", uevent, sizeof uevent);
    uevent_value(uevent, "PCI_ID=", ids, sizeof ids);
    bool has_ids = strspn(ids, HEX_DIGITS) == 4 && ids[4] == ':' && strspn(ids + 5, HEX_DIGITS) == 4;
    function->vendor_id = has_ids ? (int)strtol(ids, nullptr, 16) : folder_int(&function->folder, "vendor");
    function->device_id =
        has_ids ? (int)strtol(ids + 5, nullptr, 16) : folder_int(&function->folder, "device");
    if (!folder_link_name(&function->folder, "driver", function->driver, sizeof function->driver))
        uevent_value(uevent, "DRIVER=", function->driver, sizeof function->driver);
    if (!function->bdf[0])
        uevent_value(uevent, "PCI_SLOT_NAME=", function->bdf, sizeof function->bdf);
}

bool bus_read_function(const Folder *root, const char *bdf, BusFunction *function)
{
    if (!bus_is_address(bdf))
        return false;
    Folder devices = folder_enter(root, "sys/bus/pci/devices");
    *function = (BusFunction){.folder = folder_follow(&devices, bdf)};
    TEXT_SET(function->bdf, bdf);
    identify(function);
    return function->vendor_id != UNKNOWN;
}

/* Calls `visit` for each function of either class. Those of other classes stay out of a capture. */
static bool scan(const Folder *root, int class, int other_class, void (*visit)(const BusFunction *, void *),
                 void *context)
{
    Folder devices = folder_enter(root, "sys/bus/pci/devices");
    Listing listing;
    folder_list(&devices, &listing);
    devices.recorder = nullptr;
    for (int i = 0; i < listing.count; i++) {
        Folder entry = folder_enter(&devices, "%s", listing.names[i]);
        int code = folder_int(&entry, "class");
        BusFunction function;
        if (code == UNKNOWN || (code >> 16 != class && code >> 16 != other_class) ||
            !bus_read_function(root, listing.names[i], &function))
            continue;
        if (root->recorder)
            folder_int(&function.folder, "class");
        visit(&function, context);
    }
    bool listed = listing.count > 0;
    listing_free(&listing);
    return listed;
}

static void add_gpu(const BusFunction *function, void *context)
{
    Bus *bus = context;
    bool amd = function->vendor_id == PCI_VENDOR_AMD_GPU && function->device_id != SERVER_CONSOLE_ID;
    if ((amd || function->vendor_id == PCI_VENDOR_NVIDIA) && bus->gpu_count < DEVICES_MAX / 2)
        *APPEND(bus->gpus, bus->gpu_count) = *function;
}

/* Connectors are named "card0-DP-1". Their status is the driver's last finding, so nothing is woken. */
static bool has_monitor(const Folder *drm, const Listing *listing, const char *card)
{
    size_t length = strlen(card);
    for (int i = 0; i < listing->count; i++) {
        const char *name = listing->names[i];
        if (strncmp(name, card, length) != 0 || name[length] != '-' || strstr(name, "Writeback"))
            continue;
        Folder connector = folder_enter(drm, "%s", name);
        char status[32];
        if (folder_read(&connector, "status", status, sizeof status) && strcmp(status, "connected") == 0)
            return true;
    }
    return false;
}

static void read_cards(const Folder *root, Bus *bus)
{
    Folder drm = folder_enter(root, "sys/class/drm");
    Listing listing;
    /* People also save that folder alone. */
    if (!folder_list(&drm, &listing) && !folder_is_live(root)) {
        drm = *root;
        folder_list(&drm, &listing);
    }
    for (int i = 0; i < listing.count; i++) {
        if (numbered_name(listing.names[i], "card") == UNKNOWN)
            continue;
        Folder card = folder_enter(&drm, "%s", listing.names[i]);
        BusFunction function = {.folder = folder_follow(&card, "device")};
        const char *name = strrchr(function.folder.path, '/');
        if (name && bus_is_address(name + 1))
            TEXT_SET(function.bdf, name + 1);
        if (!bus_find_gpu(bus, function.bdf)) {
            identify(&function);
            if (!bus_is_address(function.bdf))
                function.bdf[0] = '\0';
            /* A card whose address is lost cannot be told from the others, so it counts only alone. */
            if (function.bdf[0] ? !bus_find_gpu(bus, function.bdf) : bus->gpu_count == 0 && !bus->listed)
                add_gpu(&function, bus);
        }
        const BusFunction *gpu = bus_find_gpu(bus, function.bdf);
        if (gpu && has_monitor(&drm, &listing, listing.names[i]))
            bus->gpus[gpu - bus->gpus].display = true;
    }
    listing_free(&listing);
}

static int compare_addresses(const void *a, const void *b)
{
    return strcmp(((const BusFunction *)a)->bdf, ((const BusFunction *)b)->bdf);
}

void bus_read(const Folder *root, Bus *bus)
{
    *bus = (Bus){};
    bus->listed = scan(root, CLASS_DISPLAY, CLASS_ACCELERATOR, add_gpu, bus);
    read_cards(root, bus);
    if (bus->gpu_count > 1)
        qsort(bus->gpus, (size_t)bus->gpu_count, sizeof *bus->gpus, compare_addresses);
}

void bus_free(Bus *bus)
{
    free(bus->gpus);
    *bus = (Bus){};
}

const BusFunction *bus_find_gpu(const Bus *bus, const char *bdf)
{
    for (int i = 0; bdf[0] && i < bus->gpu_count; i++)
        if (strcmp(bus->gpus[i].bdf, bdf) == 0)
            return &bus->gpus[i];
    return nullptr;
}

static bool name_nic(const BusFunction *function, const char *kind, Nic *nic)
{
    Folder folder = folder_enter(&function->folder, "%s", kind);
    Listing listing;
    /* udev may name an interface after its hardware address, which is a serial number. */
    bool named =
        folder_list(&folder, &listing) && listing.count > 0 && strncmp(listing.names[0], "enx", 3) != 0;
    if (named) {
        TEXT_SET(nic->name, listing.names[0]);
        Folder entry = folder_enter(&folder, "%s", listing.names[0]);
        recorder_add_folder(entry.recorder, entry.path);
    }
    listing_free(&listing);
    return named;
}

static void add_nic(const BusFunction *function, void *context)
{
    Machine *machine = context;
    char physical_function[PCI_ADDRESS_SIZE];
    if (folder_link_name(&function->folder, "physfn", physical_function, sizeof physical_function))
        return;
    Nic *nic = APPEND(machine->nics, machine->nic_count);
    record_init(&nic_record, nic);
    TEXT_SET(nic->bdf, function->bdf);
    nic->rdma = name_nic(function, "infiniband", nic) || name_nic(function, "cxi", nic);
    if (!nic->rdma)
        name_nic(function, "net", nic);
    nic->numa_node = folder_int(&function->folder, "numa_node");
    bus_read_path(function, bus_is_suspended(function), &nic->pci);
}

void bus_add_nics(const Folder *root, Machine *machine)
{
    scan(root, CLASS_NETWORK, CLASS_NETWORK, add_nic, machine);
}
