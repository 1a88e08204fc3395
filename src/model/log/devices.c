/* The machine, from a log's device lines and from what its matrices imply. */
#include "model/log/state.h"
#include "model/route.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* KFD's weight for one PCIe hop. Only xGMI has less. */
#define WEIGHT_PCIE 20

static bool refuse_second_machine(Log *log)
{
    return log_refuse(log,
                      "the devices differ from those above; keep each machine's log in a file of its own");
}

Device *devices_reach(Log *log, int index)
{
    Machine *machine = &log->report->machine;
    if (index == UNKNOWN) {
        log_refuse(log, "expected a device's number, below %d", DEVICES_MAX);
        return nullptr;
    }
    /* A matrix has a row for every device. */
    if (index >= machine->device_count && machine->links) {
        refuse_second_machine(log);
        return nullptr;
    }
    while (machine->device_count <= index)
        machine_add_device(machine, DEVICE_CPU);
    return &machine->devices[index];
}

bool devices_set_kind(Log *log, int index, DeviceKind kind)
{
    Device *device = devices_reach(log, index);
    if (!device)
        return false;
    if (log->kind_known[index] && device->kind != kind)
        return refuse_second_machine(log);
    device->kind = kind;
    log->kind_known[index] = true;
    return true;
}

/* Every run in a file must say the same. */
static bool set_text(Log *log, char *member, size_t size, const char *text)
{
    char before[sizeof((Device *)0)->name];
    TEXT_SET(before, member);
    text_format(member, size, "%s", text);
    return !before[0] || strcasecmp(before, member) == 0 || refuse_second_machine(log);
}

#define SET_TEXT(log, member, text) set_text((log), (member), sizeof(member), (text))

/* "c:0.0" as lspci spells it, "0c:00.0"; the log has no domain unless it is ours. Empty for anything else. */
static Phrase read_address(const char *text)
{
    Phrase address = {""};
    unsigned long parts[4];
    int count = 0;
    char *end = nullptr;
    for (const char *at = text; count < 4 && isxdigit((unsigned char)*at); at = end + 1) {
        parts[count++] = strtoul(at, &end, 16);
        if (*end != ':' && *end != '.')
            break;
    }
    if (count < 3 || *end || !strchr(text, ':') || !strchr(text, '.'))
        return address;
    if (count == 4)
        TEXT_FORMAT(address.text, "%04lx:", parts[0]);
    TEXT_APPEND(address.text, "%02lx:%02lx.%lx", parts[count - 3], parts[count - 2], parts[count - 1]);
    return address;
}

static bool set_uuid(Log *log, Device *device, const char *text)
{
    Phrase uuid;
    TEXT_FORMAT(uuid.text, "GPU-%s", text + strlen("GPU-"));
    for (char *at = uuid.text + strlen("GPU-"); *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return strcmp(uuid.text, "GPU-xx") == 0 || SET_TEXT(log, device->uuid, uuid.text);
}

static bool is_uuid(const char *text)
{
    return strncasecmp(text, "GPU-", strlen("GPU-")) == 0;
}

/* Cuts off the last field, if it passes the test. A name may hold commas, so fields go from the right. */
static const char *take_last(char *fields, bool (*test)(const char *))
{
    char *comma = strrchr(fields, ',');
    const char *last = comma ? comma + 1 + (comma[1] == ' ') : nullptr;
    if (!last || !test(last))
        return nullptr;
    *comma = '\0';
    return last;
}

static bool is_address(const char *text)
{
    return read_address(text).text[0];
}

/* "2, NAME, UUID, ADDRESS". A CPU has only a name, and old versions give no UUID. */
static bool read_short_form(Log *log, const char *text)
{
    char fields[512];
    TEXT_SET(fields, strchr(text, ','));
    int index = word_index(text);
    const char *address = take_last(fields, is_address);
    const char *uuid = take_last(fields, is_uuid);
    Device *device = devices_reach(log, index);
    return device && SET_TEXT(log, device->name, fields[0] ? fields + 1 + (fields[1] == ' ') : "") &&
           (!uuid || set_uuid(log, device, uuid)) &&
           (!address || SET_TEXT(log, device->bdf, read_address(address).text)) &&
           (!(address || uuid) || devices_set_kind(log, index, DEVICE_GPU));
}

static bool read_stanza_line(Log *log, Device *device)
{
    const Line *line = &log->line;
    const char *type = line_after(line, "Device Type:");
    const char *name = line_after(line, "Device Name:");
    const char *address = line_after(line, "Device BDF:");
    const char *uuid = line_after(line, "Device UUID:");
    const char *size = line_after(line, "Allocatable Memory Size (KB):");
    int kind = names_find(device_kind_names, type);
    if (size && log->pools[device->index]++ == 0 && word_number(size) < (double)(INT64_MAX / KIB))
        device->memory_bytes = (int64_t)word_number(size) * (int64_t)KIB;
    return (kind == UNKNOWN || devices_set_kind(log, device->index, (DeviceKind)kind)) &&
           (!name || SET_TEXT(log, device->name, name)) &&
           (!address || SET_TEXT(log, device->bdf, read_address(address).text)) &&
           (!uuid || !is_uuid(uuid) || set_uuid(log, device, uuid));
}

bool devices_read(Log *log)
{
    const char *index = line_after(&log->line, "Device Index:");
    const char *brief = line_after(&log->line, "Device:");
    if (index) {
        log->listed = word_index(index);
        if (!devices_reach(log, log->listed))
            return false;
        log->pools[log->listed] = 0;
        log->content |= CONTENT_LISTING;
        log->run_is_bare = false;
        return true;
    }
    if (brief && isdigit((unsigned char)brief[0]) && brief[strspn(brief, "0123456789")] == ',')
        return read_short_form(log, brief);
    /* Other tools have such lines too, so a stanza ends at the first that is not of its kind. */
    if (!line_after(&log->line, "Device ") && !line_after(&log->line, "Allocatable"))
        log->listed = UNKNOWN;
    return log->listed == UNKNOWN || read_stanza_line(log, &log->report->machine.devices[log->listed]);
}

/* CPUs come first, and rocm_bandwidth_test never copies between them. */
static void infer_kinds(Log *log)
{
    const Report *report = log->report;
    Device *devices = report->machine.devices;
    for (int i = 0; !log->ours && i < report->result_count; i++) {
        int low = MIN(report->results[i].transfer.src, report->results[i].transfer.dst);
        int high = MAX(report->results[i].transfer.src, report->results[i].transfer.dst);
        if (high > 0 && (low == 0 || low == high) && !log->kind_known[high] &&
            report->results[i].status != STATUS_NO_PATH)
            devices[high].kind = DEVICE_GPU;
    }
    for (int i = 1; i < report->machine.device_count; i++)
        if (!log->kind_known[i] && devices[i - 1].kind == DEVICE_GPU)
            devices[i].kind = DEVICE_GPU;
}

static bool same_slot(const Device *a, const Device *b)
{
    size_t length = strcspn(a->bdf, ".");
    return a->bdf[length] && strncmp(a->bdf, b->bdf, length + 1) == 0;
}

/* Partitions differ in the function's digit. Without their domains, whole GPUs can have one address. */
static void infer_partitions(Machine *machine)
{
    int packages = 0;
    Device *last = machine->devices + machine->device_count;
    for (Device *first = machine->devices, *end; first < last; first = end) {
        end = first + 1;
        if (first->kind != DEVICE_GPU)
            continue;
        bool partitioned = end < last && same_slot(first, end) && strcmp(first->bdf, end->bdf) != 0;
        while (partitioned && end < last && same_slot(first, end))
            end++;
        for (Device *gpu = first; gpu < end; gpu++) {
            gpu->package = packages;
            gpu->partition = partitioned ? (int)(gpu - first) : UNKNOWN;
            memmove(gpu->bdf, first->bdf, sizeof gpu->bdf);
        }
        packages++;
    }
}

static LinkType type_by_weight(const Machine *machine, const Link *link)
{
    int gpus = machine_is_gpu(machine, link->src) + machine_is_gpu(machine, link->dst);
    bool xgmi = link->weight < WEIGHT_PCIE || link->weight == WEIGHT_DIRECT_PARTITIONED ||
                (gpus == 2 && link->weight % WEIGHT_DIRECT == 0);
    return gpus == 0 ? LINK_CPU : xgmi ? LINK_XGMI : LINK_PCIE;
}

static void infer_links(Machine *machine)
{
    for (Link *link = machine->links; link < machine->links + machine->link_count; link++) {
        if (link->weight <= 0)
            continue;
        if (link->type == LINK_NONE)
            link->type = type_by_weight(machine, link);
        Device *gpu = &machine->devices[link->src];
        if (gpu->kind == DEVICE_GPU && !machine_is_gpu(machine, link->dst) &&
            (gpu->nearest_cpu == UNKNOWN ||
             link->weight < machine_link(machine, link->src, gpu->nearest_cpu)->weight))
            gpu->nearest_cpu = link->dst;
    }
}

void devices_complete(Log *log)
{
    Machine *machine = &log->report->machine;
    if (!machine->links)
        machine_init_links(machine);
    infer_kinds(log);
    infer_partitions(machine);
    infer_links(machine);
}
