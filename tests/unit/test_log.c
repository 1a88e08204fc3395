/* The log reader, on seeded reports that are printed, dressed as people save them, cut and damaged. */
#include "unit.h"

#include "display/display.h"
#include "judge/judge.h"
#include "machines.h"
#include "model/log/log.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SEEDS 60

static void add_result(Report *report, uint64_t *seed, int src, int dst, bool two_way, uint64_t bytes)
{
    Transfer transfer = transfer_make(&report->machine, OP_COPY, src, dst, ENGINE_COPY, bytes);
    transfer.two_way = two_way;
    Result *result = APPEND(report->results, report->result_count);
    *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    result->peak_gb_s = result->mean_gb_s = (double)(1 + random_below(seed, 2000000)) / 1000;
    result->min_ns = result->mean_ns = (double)bytes / result->peak_gb_s;
}

static void add_results(Report *report, uint64_t *seed, bool two_way, bool tables)
{
    const Machine *machine = &report->machine;
    for (const Link *link = machine->links; link < machine->links + machine->link_count; link++) {
        if (!machine_is_gpu(machine, MAX(link->src, link->dst)) || (two_way && link->src >= link->dst))
            continue;
        if (tables)
            add_result(report, seed, link->src, link->dst, two_way, UINT64_C(1) << random_below(seed, 20));
        add_result(report, seed, link->src, link->dst, two_way, 64 * MIB);
    }
}

static Report random_report(uint64_t *seed)
{
    Report report;
    report_init(&report);
    report.machine =
        machine_from((Blueprint){1 + (int)random_below(seed, 2), 1 + (int)random_below(seed, 3), 1, 2, 1});
    for (int i = 0; i < report.machine.device_count; i++) {
        Device *device = &report.machine.devices[i];
        TEXT_SET(device->name, random_below(seed, 2) ? "Maker, Inc. [A/B] 7" : "Plain");
        if (device->kind == DEVICE_GPU)
            TEXT_FORMAT(device->bdf, "0000:%02x:00.0", 16 * i + 10);
    }
    bool tables = random_below(seed, 2);
    TEXT_SET(report.command, tables ? "pairs" : "matrices");
    TEXT_SET(report.command_line, "rocm-bw -m 64");
    add_results(&report, seed, tables && random_below(seed, 2), tables);
    if (!tables)
        add_results(&report, seed, true, false);
    return report;
}

static char *printed(const Report *report, Format format)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    display_report(out, report, &(ViewOptions){.format = format});
    assert_int_equal(fclose(out), 0);
    return text;
}

static const char *pick(uint64_t *seed, Names choices)
{
    uint64_t count = 0;
    while (choices[count])
        count++;
    return choices[random_below(seed, MAX(count, 1))];
}

static char *dressed(const char *clean, uint64_t *seed)
{
    const char *prefix =
        pick(seed, (Names){"", "", "> ", "node07: ", "[2026-03-01 12:00:01] ", "\033[1;32m", nullptr});
    const char *ending = pick(seed, (Names){"\n", "\r\n", "\n\n", "\033[0m\n", "\r", "\r\r\n", nullptr});
    const char *space = pick(seed, (Names){" ", " ", "\t", "\xC2\xA0", nullptr});
    int (*letter)(int) = (int (*[])(int)){abs, tolower, toupper}[random_below(seed, 3)];
    bool drops_blanks = random_below(seed, 2);
    char *text = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "I ran this on 2 GPUs:\n\033]0;me@box\a$ sudo ./run\n```\n%s", prefix);
    for (const char *at = clean; *at; at++)
        if (*at == '\n' && !(drops_blanks && at[1] == '\n'))
            fprintf(out, "%s%s", ending, prefix);
        else if (*at == ' ')
            fputs(space, out);
        else if (*at != '\n')
            fputc(at[-(at > clean)] == '-' ? *at : letter(*at), out);
    fputs("\n```\n3 of these look low. Is the Unidirectional copy peak bandwidth right?\n$ ", out);
    assert_int_equal(fclose(out), 0);
    return text;
}

/* What was read must be the first results of the report, exactly. */
static void assert_same_figures(const Report *read, const Report *report)
{
    assert_in_range(read->result_count, 0, report->result_count);
    for (int i = 0; i < read->result_count; i++) {
        const Result *want = &report->results[i];
        assert_true(transfer_same_way(&read->results[i].transfer, &want->transfer));
        assert_int_equal(read->results[i].transfer.bytes, want->transfer.bytes);
        assert_true(fabs(read->results[i].peak_gb_s - want->peak_gb_s) < 1e-6);
    }
}

static void a_log_gives_its_figures_however_it_was_saved(void **)
{
    for (uint64_t start = 1; start <= 4 * (uint64_t)SEEDS; start++) {
        uint64_t seed = start;
        Report report = random_report(&seed);
        char *clean = printed(&report, FORMAT_TEXT);
        char *text = dressed(clean, &seed);
        Report read;
        Error error;
        assert_true(log_recognised(text));
        if (!log_read(text, &read, &error))
            fail_msg("seed %d: %s", (int)start, error.message);
        assert_int_equal(read.result_count, report.result_count);
        assert_same_figures(&read, &report);
        assert_int_equal(machine_count(&read.machine, DEVICE_GPU),
                         machine_count(&report.machine, DEVICE_GPU));
        report_free(&read);
        report_free(&report);
        free(clean);
        free(text);
    }
}

static void a_log_that_is_cut_anywhere_never_gives_a_wrong_figure(void **)
{
    int refused = 0;
    for (uint64_t start = 1; start <= SEEDS; start++) {
        uint64_t seed = start;
        Report report = random_report(&seed);
        char *text = printed(&report, FORMAT_TEXT);
        for (long end = (long)strlen(text); end > 0; end -= 1 + (long)random_below(&seed, 120)) {
            text[end] = '\0';
            Report read;
            Error error;
            if (log_read(text, &read, &error)) {
                assert_same_figures(&read, &report);
                report_free(&read);
            } else {
                assert_non_null(strstr(error.message, "line "));
                refused++;
            }
        }
        report_free(&report);
        free(text);
    }
    assert_true(refused > SEEDS);
}

static void a_damaged_log_is_refused_or_gives_a_report_that_can_be_used(void **)
{
    static const char damage[] = "0123456789 \n,.:-/=\033[eGN\xff";
    for (uint64_t start = 1; start <= 10 * (uint64_t)SEEDS; start++) {
        uint64_t seed = start;
        Report report = random_report(&seed);
        char *text = printed(&report, FORMAT_TEXT);
        report_free(&report);
        for (uint64_t hits = 1 + random_below(&seed, 6); hits > 0; hits--)
            text[random_below(&seed, strlen(text))] = damage[random_below(&seed, strlen(damage))];
        Error error;
        if (log_read(text, &report, &error)) {
            judge_report(&report);
            free(printed(&report, start % 2 ? FORMAT_TEXT : FORMAT_HTML));
            json_t *json = report_to_json(&report);
            report_free(&report);
            assert_true(report_from_json(json, &report, &error));
            json_decref(json);
            report_free(&report);
        }
        free(text);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gives_its_figures_however_it_was_saved),
        cmocka_unit_test(a_log_that_is_cut_anywhere_never_gives_a_wrong_figure),
        cmocka_unit_test(a_damaged_log_is_refused_or_gives_a_report_that_can_be_used),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
