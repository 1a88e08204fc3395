/* A report as Prometheus metrics, in base units. Devices are named by device_key, never by index. */
#include "display/metric.h"
#include "display/writers.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GIGA 1e9

static double known(int64_t value)
{
    return value == UNKNOWN ? NAN : (double)value;
}

/* How often these labels have now been seen: a series that comes twice spoils the whole scrape. */
static int count_use(json_t *seen, const Labels *labels)
{
    json_int_t uses = json_integer_value(json_object_get(seen, labels->text)) + 1;
    json_object_set_new(seen, labels->text, json_integer(uses));
    return (int)uses;
}

static void put_machine(FILE *out, const Report *report)
{
    const Environment *environment = &report->environment;
    const Machine *machine = &report->machine;
    Metric info = metric_make(out, "info", "The versions in use.");
    Labels labels = labels_of("version", environment->version);
    labels_add(&labels, "backend",
               environment->backend == BACKEND_ANY ? "" : backend_kind_names[environment->backend]);
    labels_add(&labels, "kernel", environment->kernel);
    labels_add(&labels, "driver", environment->driver);
    labels_add(&labels, "runtime", environment->runtime_version);
    metric_put(&info, &labels, 1);

    Metric gpus =
        metric_make(out, "gpus", "GPU packages, as the bus, the driver and the runtime count them.");
    static Names witnesses = {"bus", "driver", "runtime"};
    const int counts[] = {machine->witnesses.bus, machine->witnesses.driver, machine->witnesses.runtime};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        labels = labels_of("witness", witnesses[i]);
        metric_put(&gpus, &labels, known(counts[i]));
    }

    Metric devices = metric_make(out, "device_info", "Each CPU node and GPU.");
    for (const Device *device = machine->devices; device < machine->devices + machine->device_count;
         device++) {
        labels = labels_of("device", device_key(device).text);
        labels_add(&labels, "name", device->name);
        labels_add(&labels, "gfx", device->gfx);
        labels_add(&labels, "uuid", device->uuid);
        metric_put(&devices, &labels, 1);
    }
}

static const struct {
    const char *name;
    const char *help;
} slot_metrics[] = {
    {"pcie_lanes", "The width of the slot's link when it was read. An idle link may be narrower."},
    {"pcie_capable_lanes", "The width that both ends of the link can do."},
    {"pcie_transfers_per_second",
     "The speed of the slot's link when it was read. An idle link may be slower."},
    {"pcie_capable_transfers_per_second", "The speed that both ends of the link can do."},
    {"pcie_replays_total", "Replays on the GPU's link since its driver was loaded."},
    {"pcie_corrected_errors_total", "Corrected errors on the whole path to the GPU, since boot."},
    {"pcie_uncorrected_errors_total", "Fatal and non-fatal errors on that path, since boot."},
    {"gpu_suspended", "Whether the GPU is asleep, so that its link was not read."},
};

static double slot_value(const Device *gpu, size_t metric)
{
    const PciPath *path = &gpu->pci;
    PciErrors errors = pci_errors(path);
    const double values[COUNT_OF(slot_metrics)] = {
        known(path->link.width),      known(path->capable.width),
        path->link.speed_gt_s * GIGA, path->capable.speed_gt_s * GIGA,
        known(gpu->replay_count),     known(errors.corrected),
        known(errors.uncorrected),    gpu->suspended,
    };
    return values[metric];
}

/* Partitions share a slot, so there is one series for each package. */
static void put_slots(FILE *out, const Machine *machine)
{
    for (size_t k = 0; k < COUNT_OF(slot_metrics); k++) {
        Metric metric = metric_make(out, slot_metrics[k].name, slot_metrics[k].help);
        for (int i = 0; i < machine->device_count; i++) {
            const Device *gpu = &machine->devices[i];
            if (gpu->kind != DEVICE_GPU || !gpu->bdf[0] || machine_package_leader(machine, i) != i)
                continue;
            Labels labels = labels_of("gpu", gpu->bdf);
            metric_put(&metric, &labels, slot_value(gpu, k));
        }
    }
}

static void add_number(Labels *labels, const char *name, uint64_t number)
{
    Phrase text;
    TEXT_FORMAT(text.text, "%llu", (unsigned long long)number);
    labels_add(labels, name, text.text);
}

/* The caller frees the text. */
static char *label_result(const Machine *machine, const Result *result, json_t *seen)
{
    const Transfer *transfer = &result->transfer;
    LinkType type = route_link(machine, transfer)->type;
    Labels labels = labels_of("src", device_key(&machine->devices[transfer->src]).text);
    labels_add(&labels, "dst", device_key(&machine->devices[transfer->dst]).text);
    labels_add(&labels, "via", transfer->via > 0 ? device_key(&machine->devices[transfer->via]).text : "");
    labels_add(&labels, "link", type == LINK_NONE ? "" : link_type_names[type]);
    labels_add(&labels, "test", transfer->test);
    labels_add(&labels, "op", op_names[transfer->op]);
    labels_add(&labels, "pattern", traffic_names[result->pattern]);
    labels_add(&labels, "engine", engine_names[transfer->engine]);
    labels_add(&labels, "by", by_names[transfer->by]);
    labels_add(&labels, "memory",
               transfer->memory == MEMORY_PINNED ? "" : memory_kind_names[transfer->memory]);
    labels_add(&labels, "shape", transfer->shape == SHAPE_LINEAR ? "" : shape_names[transfer->shape]);
    add_number(&labels, "size", transfer->bytes);
    if (transfer->offset)
        add_number(&labels, "offset", transfer->offset);
    int uses = count_use(seen, &labels);
    if (uses > 1)
        add_number(&labels, "variant", (uint64_t)uses);
    return text_copy(labels.text);
}

static const struct {
    const char *name;
    const char *help;
} result_metrics[] = {
    {"transfer_ok", "1 if the data arrived intact, 0 if the transfer failed. Absent if it was not tried."},
    {"bandwidth_bytes_per_second", "The mean rate of a verified transfer, both directions together."},
    {"peak_bytes_per_second", "The rate of its fastest sample."},
    {"expected_bytes_per_second", "What the peak should be, from the link, the model or its siblings."},
    {"baseline_bytes_per_second", "What the peak used to be, from the history."},
    {"latency_seconds", "The median time of one transfer, or of one link of a chase."},
};

static double result_value(const Result *result, size_t metric)
{
    double failed = result_failed(result) ? 0 : NAN;
    const double values[COUNT_OF(result_metrics)] = {
        result->status == STATUS_OK ? 1 : failed,
        result->mean_gb_s * GIGA,
        result->peak_gb_s * GIGA,
        result->expected_gb_s * GIGA,
        result->baseline_gb_s * GIGA,
        result->latency_ns / GIGA,
    };
    return values[metric];
}

static void put_results(FILE *out, const Report *report)
{
    json_t *seen = json_object();
    char **texts = allocate((size_t)report->result_count, sizeof *texts);
    for (int i = 0; i < report->result_count; i++)
        texts[i] = label_result(&report->machine, &report->results[i], seen);
    json_decref(seen);
    Labels labels;
    for (size_t k = 0; k < COUNT_OF(result_metrics); k++) {
        Metric metric = metric_make(out, result_metrics[k].name, result_metrics[k].help);
        for (int i = 0; i < report->result_count; i++) {
            labels.length = (size_t)(stpcpy(labels.text, texts[i]) - labels.text);
            metric_put(&metric, &labels, result_value(&report->results[i], k));
        }
    }
    for (int i = 0; i < report->result_count; i++)
        free(texts[i]);
    free(texts);
}

static void put_findings(FILE *out, const Report *report)
{
    int counts[SEVERITY_FAIL + 1] = {};
    json_t *seen = json_object();
    Metric each =
        metric_make(out, "finding", "1 for each thing that was found, with the devices that it names.");
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++) {
        char devices[512] = "";
        for (int i = 0; i < finding->device_count && report->machine.device_count > 0; i++)
            TEXT_APPEND(devices, "%s%s", i > 0 ? "," : "",
                        device_key(&report->machine.devices[finding->devices[i]]).text);
        Labels labels = labels_of("kind", finding_kind_names[finding->kind]);
        labels_add(&labels, "severity", severity_names[finding->severity]);
        labels_add(&labels, "devices", devices);
        if (finding->host[0])
            labels_add(&labels, "host", finding->host);
        if (count_use(seen, &labels) == 1)
            metric_put(&each, &labels, 1);
        counts[finding->severity]++;
    }
    json_decref(seen);
    Metric all = metric_make(out, "findings", "How many findings there are of each severity.");
    for (int severity = 0; severity <= SEVERITY_FAIL; severity++) {
        Labels labels = labels_of("severity", severity_names[severity]);
        metric_put(&all, &labels, counts[severity]);
    }
}

void write_prometheus(FILE *out, const Page *page)
{
    const Report *report = page->report;
    put_machine(out, report);
    put_slots(out, &report->machine);
    put_results(out, report);
    put_findings(out, report);
    metric_single(out, "incomplete", "1 if the run was cut short or could not test at all.",
                  report->cut_short || report->obstacle[0]);
}
