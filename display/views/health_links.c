#include "display/parts.h"
#include "display/views/health.h"
#include "model/gpu_model.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Class {
    Route route;
    Phrase path;
    Phrase work;
    int count;
    int failed;
    int undone;
    int verified;
    const Result *worst;
    double slowest_gb_s;
    double fastest_gb_s;
} Class;

static Phrase path_label(const Machine *machine, const Transfer *transfer)
{
    static Names labels = {
        [ROUTE_HOST] = "host",        [ROUTE_FAR_HOST] = "far socket", [ROUTE_XGMI] = "xGMI",
        [ROUTE_NVLINK] = "NVLink",    [ROUTE_PCIE_PEER] = "PCIe peer", [ROUTE_PACKAGE] = "partition",
        [ROUTE_LOCAL] = "GPU memory", [ROUTE_NODE] = "host memory",    [ROUTE_BETWEEN_NODES] = "node to node",
    };
    Route route = route_of(machine, transfer);
    const Link *link = route_link(machine, transfer);
    Phrase label;
    TEXT_SET(label.text, labels[route]);
    if (route == ROUTE_XGMI && !link_is_direct_xgmi(link))
        TEXT_APPEND(label.text, " routed");
    else if (route == ROUTE_XGMI && gpu_model_xgmi_links(&machine->devices[transfer->src], link) > 1)
        TEXT_APPEND(label.text, " x%d", gpu_model_xgmi_links(&machine->devices[transfer->src], link));
    return label;
}

static Phrase work_label(const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    Route route = route_of(machine, transfer);
    const char *way = route_is_host(route) ? (machine_is_gpu(machine, transfer->dst) ? "to GPU" : "from GPU")
                      : route_is_peer(route) || route == ROUTE_PACKAGE
                          ? (transfer->by == BY_SRC ? "push" : "pull")
                          : "copy";
    Phrase label;
    TEXT_FORMAT(label.text, "%s%s%s", transfer->two_way ? "both ways" : way,
                transfer->engine == ENGINE_KERNEL ? ", kernel" : "",
                result->pattern == TRAFFIC_CONCURRENT ? ", joint" : "");
    return label;
}

static void count_in(Class *class, const Result *result)
{
    class->count++;
    class->failed += result->verdict == VERDICT_FAIL;
    class->undone += result->verdict != VERDICT_FAIL &&
                     (result->status == STATUS_SKIPPED || result->status == STATUS_ERROR);
    class->verified += result->status == STATUS_OK;
    if (result->status != STATUS_OK)
        return;
    class->worst = health_worse(class->worst, result);
    class->slowest_gb_s = fmin(class->slowest_gb_s, result->peak_gb_s);
    class->fastest_gb_s = fmax(class->fastest_gb_s, result->peak_gb_s);
}

static int find_classes(const Report *report, Class **classes)
{
    const Machine *machine = &report->machine;
    int count = 0;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        Class like = {route_of(machine, &result->transfer), path_label(machine, &result->transfer),
                      work_label(machine, result), .slowest_gb_s = NAN, .fastest_gb_s = NAN};
        int at = 0;
        while (at < count && (strcmp((*classes)[at].path.text, like.path.text) != 0 ||
                              strcmp((*classes)[at].work.text, like.work.text) != 0))
            at++;
        if (at == count)
            *APPEND(*classes, count) = like;
        count_in(&(*classes)[at], result);
    }
    return count;
}

static int in_order(const void *left, const void *right)
{
    const Class *a = left;
    const Class *b = right;
    int by_path = a->route != b->route ? (int)a->route - (int)b->route : strcmp(a->path.text, b->path.text);
    return by_path ? by_path : -strcmp(a->work.text, b->work.text);
}

static void add_verdict(Block *table, const Class *class)
{
    ResultVerdict verdict = class->worst ? class->worst->verdict : VERDICT_NONE;
    if (class->failed)
        block_add(table, STYLE_BAD, "%d FAIL", class->failed);
    else if (verdict == VERDICT_WARN)
        block_add(table, STYLE_WARN, "low");
    else if (class->undone)
        block_add(table, STYLE_WARN, "%d not run", class->undone);
    else if (class->verified == 0)
        block_add(table, STYLE_FAINT, "no path");
    else if (verdict == VERDICT_PASS)
        block_add(table, STYLE_GOOD, "ok");
    else
        block_add(table, STYLE_PLAIN, "verified");
}

void health_links(Page *page)
{
    Class *classes = nullptr;
    int count = find_classes(page->report, &classes);
    if (count == 0)
        return;
    qsort(classes, (size_t)count, sizeof(Class), in_order);
    Block *table = document_table(
        &page->document, "Each class of path (GB/s)",
        (Names){"Path", "Work", "Pairs", "Slowest", "Fastest", "Expected", "Verdict", nullptr});
    bool unjudged = false;
    for (const Class *class = classes; class < classes + count; class++) {
        block_add(table, STYLE_PLAIN, "%s", class->path.text);
        block_add(table, STYLE_PLAIN, "%s", class->work.text);
        block_add_number(table, class->count, 0);
        block_add_number(table, class->slowest_gb_s, 1);
        block_add_number(table, class->fastest_gb_s, 1);
        block_add_number(table, class->worst ? class->worst->expected_gb_s : NAN, 1);
        add_verdict(table, class);
        unjudged |= class->worst && class->worst->verdict == VERDICT_NONE;
    }
    if (unjudged)
        document_paragraph(
            &page->document, STYLE_FAINT,
            "Beside a rate, \"verified\" means that the data arrived but the rate was not judged: "
            "nothing says what that path should give, or the figure has a caveat.");
    free(classes);
}
