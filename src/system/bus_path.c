/* The climb from a function up through its bridges, reading each one's link and counters. */
#include "system/bus.h"

#include <stdlib.h>
#include <string.h>

/* Reading a link, pp_dpm_pcie or gpu_busy_percent resumes the device (pci-sysfs.c, amdgpu_pm.c). */
bool bus_is_suspended(const BusFunction *function)
{
    char status[32];
    return folder_read(&function->folder, "power/runtime_status", status, sizeof status) &&
           (strcmp(status, "suspended") == 0 || strcmp(status, "suspending") == 0);
}

/* Links have up to 32 lanes; a function that does not answer reads as 63 or 255. */
static void set_link(PcieLink *link, double speed_gt_s, long width)
{
    if (pcie_generation(speed_gt_s) != UNKNOWN && width >= 1 && width <= 32)
        *link = (PcieLink){speed_gt_s, (int)width};
}

/* "16.0 GT/s PCIe", "2.5GT/s". Not strtod, whose decimal point follows the locale. */
static double parse_speed(const char *text)
{
    char *end = nullptr;
    double whole = (double)strtol(text, &end, 10);
    return strncmp(end, ".5", 2) == 0 ? whole + 0.5 : whole;
}

static void read_link(const Folder *folder, const char *speed_file, const char *width_file, PcieLink *link)
{
    char speed[32];
    if (folder_read(folder, speed_file, speed, sizeof speed))
        set_link(link, parse_speed(speed), folder_int(folder, width_file));
}

static int64_t read_errors(const Folder *folder, const char *file, const char *key)
{
    char text[ATTRIBUTE_SIZE];
    return folder_read(folder, file, text, sizeof text) ? keyed_int64(text, key) : UNKNOWN;
}

static void read_hop(const Folder *folder, bool suspended, PciHop *hop)
{
    if (!suspended) {
        read_link(folder, "current_link_speed", "current_link_width", &hop->current);
        read_link(folder, "max_link_speed", "max_link_width", &hop->max);
    }
    hop->correctable_errors = read_errors(folder, "aer_dev_correctable", "TOTAL_ERR_COR");
    hop->nonfatal_errors = read_errors(folder, "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL");
    hop->fatal_errors = read_errors(folder, "aer_dev_fatal", "TOTAL_ERR_FATAL");
}

/* Lines read "1: 8.0GT/s, x8 619Mhz *". The highest level comes last, so a damaged file is worth nothing. */
static void read_top_level(const Folder *folder, PcieLink *top)
{
    char text[ATTRIBUTE_SIZE];
    bool terminated = false;
    if (!folder_read_ended(folder, "pp_dpm_pcie", text, sizeof text, &terminated))
        return;
    /* An editor may have dropped just the last line break. A card has two levels or more. */
    const char *last = strrchr(text, '\n');
    if (!terminated && !(last && strpbrk(last, "*z")))
        return;
    PcieLink highest = *top;
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *speed = strchr(line, ':');
        const char *width = strchr(line, 'x');
        PcieLink level = *top;
        if (speed && width)
            set_link(&level, parse_speed(speed + 1), strtol(width + 1, nullptr, 10));
        if (!pcie_known(level) && line[strspn(line, " \r")])
            return;
        if (!pcie_known(highest) || pcie_gb_s(level) > pcie_gb_s(highest))
            highest = level;
    }
    *top = highest;
}

/* Cuts the last name off a folder, if what then ends it is a PCI address, and gives that. */
static const char *climb(Folder *folder)
{
    char *slash = strrchr(folder->path + folder->root_length, '/');
    if (!slash)
        return nullptr;
    *slash = '\0';
    slash = strrchr(folder->path + folder->root_length, '/');
    return slash && bus_is_address(slash + 1) ? slash + 1 : nullptr;
}

void bus_read_path(const BusFunction *function, bool suspended, PciPath *path)
{
    record_init(&pci_path_record, path);
    Folder folder = function->folder;
    do
        path->hop_count++;
    while (climb(&folder));
    if (path->hop_count > PCI_HOPS_MAX)
        path->hop_count = 1;

    folder = function->folder;
    for (int i = path->hop_count - 1; i >= 0; i--) {
        PciHop *hop = &path->hops[i];
        bool own = i == path->hop_count - 1;
        record_init(&pci_hop_record, hop);
        TEXT_SET(hop->bdf, own ? function->bdf : climb(&folder));
        hop->vendor_id = own ? function->vendor_id : folder_int(&folder, "vendor");
        hop->device_id = own ? function->device_id : folder_int(&folder, "device");
        read_hop(&folder, suspended, hop);
    }
    char removable[16];
    path->tunnelled = folder_read(&function->folder, "removable", removable, sizeof removable) &&
                      strcmp(removable, "removable") == 0;
    pci_path_summarise(path);
    /* The levels cost a message to the GPU's firmware, so they are read only if the bridges say nothing. */
    if (path->source != SOURCE_BRIDGES && !suspended) {
        read_top_level(&function->folder, &path->top_level);
        pci_path_summarise(path);
    }
}
