#include "judge/compare/facts.h"

#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Names fact_names = {
    "program",    "kernel",         "driver",      "runtime",           "runtime file",
    "settings",   "CPU nodes",      "GPUs",        "GPU pairs on xGMI", "model",
    "partitions", "partition mode", "slot's link", "link under load",   "BAR",
    "IOMMU mode", "PCI address",    nullptr,
};

/* A log of tables names only the devices that it copied between. */
static bool lists_machine(const Report *report)
{
    const Machine *machine = &report->machine;
    if (report->environment.log_version[0])
        return machine->device_count > 0 && machine->devices[0].name[0];
    return machine->device_count > 0 &&
           !(report->environment.backend == BACKEND_HOST && machine->witnesses.bus != 0);
}

static int count_gpus(const Report *report)
{
    return lists_machine(report) ? machine_count_gpus_with_hidden(&report->machine) : UNKNOWN;
}

static int count_xgmi_pairs(const Machine *machine)
{
    int count = 0;
    for (const Link *link = machine->links; link < machine->links + machine->link_count; link++)
        if (link->src < link->dst && route_between(machine, link->src, link->dst) == ROUTE_XGMI)
            count += machine_package_leader(machine, link->src) == link->src &&
                     machine_package_leader(machine, link->dst) == link->dst;
    return machine->absent_gpu_count == 0 ? count : UNKNOWN;
}

static int count_partitions(const Machine *machine, int gpu)
{
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        count += i == gpu || route_between(machine, i, gpu) == ROUTE_PACKAGE;
    return count;
}

static FactText text_of(const char *text)
{
    FactText value;
    TEXT_SET(value.text, text);
    return value;
}

static FactText count_of(int count)
{
    FactText value = {""};
    if (count != UNKNOWN)
        TEXT_FORMAT(value.text, "%d", count);
    return value;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Setting *)left)->name, ((const Setting *)right)->name);
}

/* The environment has no order of its own. */
static FactText settings_of(const Environment *environment)
{
    size_t count = (size_t)environment->setting_count;
    if (count == 0)
        return text_of(environment->log_version[0] ? "" : "none");
    Setting *sorted = DUPLICATE(environment->settings, count);
    qsort(sorted, count, sizeof(Setting), by_name);
    FactText value = {""};
    for (size_t i = 0; i < count; i++)
        TEXT_APPEND(value.text, "%s%s=%s", i > 0 ? " " : "", sorted[i].name, sorted[i].value);
    free(sorted);
    return value;
}

static FactText link_of(PcieLink link, bool telling)
{
    return text_of(telling && pcie_known(link) ? pcie_label(link).text : "");
}

static FactText fact_of_gpu(const Report *report, Fact fact, const Device *gpu)
{
    FactText value = {""};
    switch (fact) {
    case FACT_MODEL:
        return text_of(gpu->name);
    case FACT_PARTITIONS:
        return count_of(gpu->bdf[0] ? count_partitions(&report->machine, gpu->index) : UNKNOWN);
    case FACT_MODE:
        if (gpu->compute_partition[0])
            TEXT_FORMAT(value.text, "%s%s%s", gpu->compute_partition, gpu->memory_partition[0] ? " " : "",
                        gpu->memory_partition);
        return value;
    case FACT_SLOT:
        return link_of(gpu->pci.capable, true);
    case FACT_LINK: /* an idle link's state is nobody's concern */
        return link_of(gpu->pci.link, gpu->link_loaded);
    case FACT_BAR:
        return text_of(gpu->bar_bytes == UNKNOWN ? "" : text_bytes((uint64_t)gpu->bar_bytes).text);
    case FACT_IOMMU:
        return text_of(gpu->iommu == IOMMU_UNKNOWN ? "" : iommu_mode_names[gpu->iommu]);
    default: /* the address, of which a log does not give the domain */
        return text_of(gpu->bdf + (strncmp(gpu->bdf, "0000:", strlen("0000:")) == 0 ? strlen("0000:") : 0));
    }
}

FactText fact_of(const Report *report, Fact fact, int gpu)
{
    const Environment *environment = &report->environment;
    const Machine *machine = &report->machine;
    switch (fact) {
    case FACT_PROGRAM:
        return text_of(environment_program(environment).text);
    case FACT_KERNEL:
        return text_of(environment->kernel);
    case FACT_DRIVER:
        return text_of(environment->driver);
    case FACT_RUNTIME:
        return text_of(environment->runtime_version);
    case FACT_RUNTIME_FILE:
        return text_of(environment->runtime_file);
    case FACT_SETTINGS:
        return settings_of(environment);
    case FACT_NODES:
        return count_of(lists_machine(report) ? machine_count(machine, DEVICE_CPU) : UNKNOWN);
    case FACT_GPUS:
        return count_of(count_gpus(report));
    case FACT_XGMI_PAIRS:
        return count_of(lists_machine(report) ? count_xgmi_pairs(machine) : UNKNOWN);
    default:
        return fact_of_gpu(report, fact, &machine->devices[gpu]);
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const FactText *)left)->text, ((const FactText *)right)->text);
}

FactText fact_of_machine(const Report *report, Fact fact)
{
    const Machine *machine = &report->machine;
    if (fact < FACT_MODEL)
        return fact_of(report, fact, UNKNOWN);
    FactText *values = allocate((size_t)machine->device_count, sizeof *values);
    size_t count = 0;
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && machine_package_leader(machine, i) == i)
            values[count++] = fact_of(report, fact, i);
    qsort(values, count, sizeof *values, by_text);
    FactText joined = {""};
    for (size_t i = 0; i < count; i++)
        if (i == 0 || by_text(&values[i - 1], &values[i]) != 0)
            TEXT_APPEND(joined.text, "%s%s", joined.text[0] ? " and " : "", values[i].text);
    free(values);
    return joined;
}

Source source_of(const Report *report, const char *file)
{
    Source source = {.gpus = count_gpus(report), .lowest_share = NAN, .verdict = VERDICT_NONE};
    TEXT_SET(source.file, file);
    TEXT_SET(source.host, report->machine.hostname);
    TEXT_SET(source.time, report->time);
    TEXT_SET(source.model, fact_of_machine(report, FACT_MODEL).text);
    return source;
}

const Finding *own_failure(const Report *report)
{
    const Finding *gravest = report_gravest_finding(report);
    return gravest && gravest->severity == SEVERITY_FAIL ? gravest : nullptr;
}
