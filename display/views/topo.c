#include "display/views/topo.h"

#include "display/parts.h"
#include "display/view.h"

#include <string.h>

bool topo_is_shown(const Report *report, int index)
{
    const Machine *machine = &report->machine;
    return report->by_partition || !machine_is_gpu(machine, index) ||
           machine_package_leader(machine, index) == index;
}

bool topo_stands_for(const Report *report, int shown, int index)
{
    const Device *a = &report->machine.devices[shown];
    const Device *b = &report->machine.devices[index];
    return a == b || (!report->by_partition && a->kind == DEVICE_GPU && device_same_package(a, b));
}

Phrase topo_numbers(const Report *report, int shown, size_t member_offset)
{
    Phrase ranges = {""};
    size_t range_end = 0;
    int previous = UNKNOWN;
    for (int i = shown; i < report->machine.device_count; i++) {
        int number = *(const int *)((const char *)&report->machine.devices[i] + member_offset);
        if (!topo_stands_for(report, shown, i) || number == UNKNOWN)
            continue;
        if (previous != UNKNOWN && number - 1 == previous) {
            ranges.text[range_end] = '\0';
            TEXT_APPEND(ranges.text, "-%d", number);
        } else {
            TEXT_APPEND(ranges.text, "%s%d", previous != UNKNOWN ? "," : "", number);
            range_end = strlen(ranges.text);
        }
        previous = number;
    }
    return ranges;
}

static bool begins_hive(const Machine *machine, int index)
{
    for (int i = 0; i < index; i++)
        if (machine->devices[i].hive == machine->devices[index].hive)
            return false;
    return machine->devices[index].hive != 0;
}

Phrase topo_hive_name(const Machine *machine, uint64_t hive)
{
    Phrase name = {""};
    int number = 0;
    for (int i = 0; hive && i < machine->device_count && machine->devices[i].hive != hive; i++)
        number += begins_hive(machine, i);
    if (hive && number < 'Z' - 'A' + 1)
        TEXT_FORMAT(name.text, "%c", 'A' + number);
    else if (hive)
        TEXT_FORMAT(name.text, "%d", number);
    return name;
}

LinkType topo_host_link_type(const Machine *machine, int gpu)
{
    LinkType type = LINK_NONE;
    for (int i = 0; i < machine->device_count && !machine_is_gpu(machine, i) && type != LINK_XGMI; i++)
        if (machine_link(machine, gpu, i)->type != LINK_NONE)
            type = machine_link(machine, gpu, i)->type;
    return type;
}

static Phrase counted(int count, const char *noun)
{
    Phrase phrase;
    TEXT_FORMAT(phrase.text, "%d %s%s", count, noun, count == 1 ? "" : "s");
    return phrase;
}

static void add_headline(Page *page)
{
    const Machine *machine = &page->report->machine;
    int packages = machine_count_packages(machine, DEVICE_GPU);
    int hives = 0;
    int partitions = 0;
    bool host_known = false;
    for (int i = 0; i < machine->device_count; i++) {
        hives += begins_hive(machine, i);
        partitions += machine->devices[i].partition != UNKNOWN;
        host_known |= !machine_is_gpu(machine, i) && machine->devices[i].numa_node != UNKNOWN;
    }
    char line[256] = "";
    if (host_known)
        TEXT_FORMAT(line, "%s, %s, ", counted(machine_count_packages(machine, DEVICE_CPU), "socket").text,
                    counted(machine_count(machine, DEVICE_CPU), "NUMA node").text);
    TEXT_APPEND(line, "%s", packages ? counted(packages, "GPU").text : "no GPU");
    if (partitions)
        TEXT_APPEND(line, " as %s", counted(partitions, "partition").text);
    if (hives)
        TEXT_APPEND(line, " in %s", counted(hives, "xGMI hive").text);
    document_heading(&page->document, "%s%s", line, machine->virtualized ? ", in a virtual machine" : "");
}

static void add_witnesses(Block *lines, const Witnesses *witnesses)
{
    const struct {
        int count;
        const char *where;
    } counts[] = {{witnesses->bus, "on the bus"},
                  {witnesses->driver, "in the driver"},
                  {witnesses->runtime, "visible to the runtime"}};
    char line[256] = "";
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i].count != UNKNOWN && line[0])
            TEXT_APPEND(line, ", %d %s", counts[i].count, counts[i].where);
        else if (counts[i].count != UNKNOWN)
            TEXT_FORMAT(line, "%s %s", counted(counts[i].count, "GPU").text, counts[i].where);
    if (line[0])
        block_add(lines, STYLE_PLAIN, "%s", line);
    if (witnesses->thunk != UNKNOWN)
        block_add(lines, STYLE_PLAIN, "libhsakmt opens %s, through KFD interface %s",
                  counted(witnesses->thunk, "GPU node").text, witnesses->kfd_interface);
}

/* The host name is left out, since this is made to be pasted. */
static void add_circumstances(Page *page)
{
    const Environment *environment = &page->report->environment;
    const Witnesses *witnesses = &page->report->machine.witnesses;
    if (witnesses->bus == UNKNOWN && witnesses->driver == UNKNOWN && !environment->kernel[0])
        return;
    Block *lines = document_add(&page->document, BLOCK_LIST, nullptr);
    add_witnesses(lines, witnesses);
    if (environment->kernel[0] || environment->driver[0])
        block_add(lines, STYLE_PLAIN, "Linux%s%s%s%s", environment->kernel[0] ? " " : "", environment->kernel,
                  environment->driver[0] ? ", " : "", environment->driver);
    if (environment->runtime_file[0])
        block_add(lines, STYLE_PLAIN, "Runtime %s, %s", environment->runtime_version,
                  environment->runtime_file);
    for (int i = 0; i < environment->setting_count; i++)
        block_add(lines, STYLE_PLAIN, "%s=%s", environment->settings[i].name, environment->settings[i].value);
}

static void add_choice(Page *page)
{
    const char *command = page->report->best.command;
    if (page->options->format == FORMAT_CSV)
        block_add(document_table(&page->document, nullptr, (Names){"Command", nullptr}), STYLE_PLAIN, "%s",
                  command);
    else
        block_add(document_add(&page->document, BLOCK_LINES, nullptr), STYLE_PLAIN, "%s", command);
}

static void fill(Page *page)
{
    if (page->report->best.device_count > 0) {
        add_choice(page);
        return;
    }
    add_headline(page);
    add_circumstances(page);
    topo_tree(page);
    topo_tables(page);
    topo_links(page);
    part_findings(page);
}

const View topo_view = {.command = "topo", .fill = fill, .lists_findings = true, .csv_tables = true};
