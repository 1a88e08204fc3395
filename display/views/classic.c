#include "display/views/classic.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SAMPLES 5
#define DOTS_MAX (1 << 20)

Block *classic_lines(Page *page)
{
    if (page->options->format != FORMAT_TEXT)
        return nullptr;
    Block *lines = document_add(&page->document, BLOCK_LINES, nullptr);
    lines->classic_width = 1;
    classic_blank(lines);
    return lines;
}

void classic_blank(Block *lines)
{
    block_add(lines, STYLE_PLAIN, "%s", "");
}

/* One for every second copy of each round that ran. A terminal had a progress bar instead. */
static size_t count_dots(const Page *page)
{
    const Report *report = page->report;
    if (page->options->terminal || view_for(report) == &validate_view)
        return 0;
    size_t rounds = 0;
    for (int i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        bool joint = i > 0 && result->pattern == TRAFFIC_CONCURRENT && result->round == result[-1].round;
        rounds += !joint && result->status != STATUS_NO_PATH && result->status != STATUS_SKIPPED;
    }
    uint64_t samples = report->iterations ? MIN(report->iterations, DOTS_MAX) : DEFAULT_SAMPLES;
    return MIN(rounds * (samples / 2), DOTS_MAX);
}

void classic_head(Page *page)
{
    const Report *report = page->report;
    Block *lines = classic_lines(page);
    if (page->options->format == FORMAT_HTML)
        return; /* every page has a head of its own */
    if (!lines) {
        document_heading(&page->document, "%s", environment_program(&report->environment).text);
        document_paragraph(&page->document, STYLE_PLAIN, "Command: %s", report->command_line);
        return;
    }
    size_t dots = count_dots(page);
    free(lines->cells[0].text);
    lines->cells[0].text = memset(allocate(dots + 1, 1), '.', dots);
    if (report->environment.version[0])
        block_add(lines, STYLE_PLAIN, CLASSIC_MARGIN "RocmBandwidthTest Version: 2.6.0 (rocm-bw %s)",
                  report->environment.version);
    else
        block_add(lines, STYLE_PLAIN, CLASSIC_MARGIN "RocmBandwidthTest Version: %s",
                  report->environment.log_version);
    classic_blank(lines);
    block_add(lines, STYLE_PLAIN, CLASSIC_MARGIN "Launch Command is: %s", report->command_line);
    classic_blank(lines);
}

void classic_devices(Page *page)
{
    const Report *report = page->report;
    Block *lines = classic_lines(page);
    if (!lines) {
        part_devices(page);
        return;
    }
    bool *took_part = allocate((size_t)report->machine.device_count, sizeof *took_part);
    for (int i = 0; i < report->result_count; i++)
        if (report->results[i].status != STATUS_NO_PATH)
            took_part[report->results[i].transfer.src] = took_part[report->results[i].transfer.dst] = true;
    for (int i = 0; i < report->machine.device_count; i++) {
        const Device *device = &report->machine.devices[i];
        if (took_part[i] && device->kind == DEVICE_GPU)
            block_add(lines, STYLE_PLAIN, CLASSIC_MARGIN "Device: %d,  %s,  %s,  %s", i, device->name,
                      classic_uuid(device), classic_bdf(device).text);
        else if (took_part[i])
            block_add(lines, STYLE_PLAIN, CLASSIC_MARGIN "Device: %d,  %s", i, device->name);
    }
    classic_blank(lines);
    free(took_part);
}

void classic_link_matrix(Page *page, const char *title, void (*add_cell)(Block *, const Link *))
{
    const Machine *machine = &page->report->machine;
    Block *matrix = part_matrix(page, title);
    matrix->classic_width = CLASSIC_LINK_WIDTH;
    for (int src = 0; src < machine->device_count; src++) {
        part_matrix_label(matrix, src);
        for (int dst = 0; dst < machine->device_count; dst++)
            add_cell(matrix, machine_link(machine, src, dst));
    }
}

static void add_access(Block *matrix, const Link *link)
{
    block_add_number(matrix, link->access, 0);
}

void classic_access(Page *page)
{
    classic_link_matrix(page, "Inter-Device Access", add_access);
}

static void add_distance(Block *matrix, const Link *link)
{
    block_add_count(matrix, link->weight);
}

void classic_distances(Page *page)
{
    classic_link_matrix(page, "Inter-Device Numa Distance", add_distance);
}

bool classic_may_explain(const Page *page)
{
    return page->options->format != FORMAT_TEXT || page->options->terminal;
}

void classic_explain_local(Page *page)
{
    const Report *report = page->report;
    bool doubled = false;
    uint64_t cached_bytes = 0;
    for (int i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        doubled |= result->status == STATUS_OK && transfer_classic_factor(&result->transfer) > 1;
        if (result->status == STATUS_OK && result->transfer.caveats & CAVEAT_CACHED)
            cached_bytes = MAX(cached_bytes, result->transfer.bytes);
    }
    if (!classic_may_explain(page))
        return;
    if (doubled)
        document_paragraph(&page->document, STYLE_PLAIN,
                           "A copy within one memory counts its read and its write.");
    if (cached_bytes)
        document_paragraph(&page->document, STYLE_WARN,
                           "Within one memory, caches and start-up weigh on sizes up to %s.",
                           classic_size(cached_bytes).text);
}

double classic_rate(const Result *result, double gb_s)
{
    return transfer_classic_factor(&result->transfer) * gb_s;
}

Phrase classic_size(uint64_t bytes)
{
    Phrase size;
    if (bytes % MIB == 0)
        TEXT_FORMAT(size.text, "%" PRIu64 " MB", bytes / MIB);
    else if (bytes % KIB == 0)
        TEXT_FORMAT(size.text, "%" PRIu64 " KB", bytes / KIB);
    else
        TEXT_FORMAT(size.text, "%" PRIu64 " Bytes", bytes);
    return size;
}

Phrase classic_bdf(const Device *device)
{
    Phrase bdf;
    const char *full = device->bdf;
    const char *slot = strrchr(full, ':');
    if (!slot) {
        TEXT_SET(bdf.text, "N/A");
        return bdf;
    }
    const char *start = strncmp(full, "0000:", strlen("0000:")) == 0 ? full + strlen("0000:") : full;
    slot++;
    TEXT_FORMAT(bdf.text, "%.*s%s", (int)(slot - start), start, slot + (slot[0] == '0'));
    /* The driver numbers a GPU's partitions in the function's bits, and so tells them apart. */
    char *function = strrchr(bdf.text, '.');
    if (function && device->partition > 0) {
        function[1] = '\0';
        TEXT_APPEND(bdf.text, "%x", (unsigned)device->partition);
    }
    return bdf;
}

const char *classic_uuid(const Device *device)
{
    return device->uuid[0] ? device->uuid : "GPU-XX";
}
