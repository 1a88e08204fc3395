/* Reports made by hand, in each format. */
#include "unit.h"

#include "display/display.h"

#include <stdlib.h>
#include <string.h>

#define HOSTILE "=1<script>\"x\",|`\033[31m\xc2\x9b\nnext"

static Result *add_result(Report *report, int src, int dst, bool two_way, double gb_s)
{
    Transfer transfer = transfer_make(&report->machine, OP_COPY, src, dst, ENGINE_COPY, 64 * MIB);
    transfer.two_way = two_way;
    Result *result = APPEND(report->results, report->result_count);
    *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    result->peak_gb_s = gb_s;
    result->mean_gb_s = gb_s / 2;
    result->min_ns = (double)transfer.bytes / gb_s;
    result->mean_ns = 2 * result->min_ns;
    return result;
}

static int make_report(void **state)
{
    Report *report = allocate(1, sizeof *report);
    report_init(report);
    TEXT_SET(report->command, "matrix");
    TEXT_SET(report->command_line, "rocm-bw");
    TEXT_SET(machine_add_device(&report->machine, DEVICE_CPU)->name, "Some CPU");
    Device *gpu = machine_add_device(&report->machine, DEVICE_GPU);
    TEXT_SET(gpu->name, "Some GPU");
    TEXT_SET(gpu->bdf, "0000:0c:00.0");
    machine_init_links(&report->machine);
    *machine_link(&report->machine, 1, 0) = (Link){.src = 1, .type = LINK_PCIE, .access = true, .weight = 20};
    add_result(report, 0, 1, false, 25);
    add_result(report, 1, 0, false, 26.0004);
    add_result(report, 1, 1, false, 500);
    add_result(report, 0, 1, true, 50);
    *state = report;
    return 0;
}

static int free_report(void **state)
{
    report_free(*state);
    free(*state);
    return 0;
}

/* Valid until the next call. */
static const char *shown(const Report *report, ViewOptions options)
{
    static char text[1 << 20];
    FILE *out = fmemopen(text, sizeof text, "w");
    display_report(out, report, &options);
    assert_int_equal(fclose(out), 0);
    return text;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in:\n%s", part, text);
}

static void the_default_report_to_the_last_space(void **state)
{
    assert_string_equal(shown(*state, (ViewOptions){}),
                        "........\n"
                        "          RocmBandwidthTest Version: 2.6.0 (rocm-bw " ROCM_BW_VERSION ")\n\n"
                        "          Launch Command is: rocm-bw\n\n\n"
                        "          Device: 0,  Some CPU\n"
                        "          Device: 1,  Some GPU,  GPU-XX,  0c:0.0\n\n"
                        "          Inter-Device Access\n\n"
                        "          D/D       0         1         \n\n"
                        "          0         1         0         \n\n"
                        "          1         1         1         \n\n\n"
                        "          Inter-Device Numa Distance\n\n"
                        "          D/D       0         1         \n\n"
                        "          0         0         N/A       \n\n"
                        "          1         20        0         \n\n\n"
                        "          Unidirectional copy peak bandwidth GB/s\n\n"
                        "          D/D       0           1           \n\n"
                        "          0         N/A         25.000      \n\n"
                        "          1         26.000      1000.000    \n\n\n"
                        "          Bidirectional copy peak bandwidth GB/s\n\n"
                        "          D/D       0           1           \n\n"
                        "          0         N/A         50.000      \n\n"
                        "          1         50.000      N/A         \n\n\n");
    assert_holds(shown(*state, (ViewOptions){.mean = true}),
                 "          Unidirectional copy average bandwidth GB/s\n\n"
                 "          D/D       0           1           \n\n"
                 "          0         N/A         12.500      \n\n");
}

static void tables_double_only_a_copy_within_one_memory(void **state)
{
    Report *report = *state;
    TEXT_SET(report->command, "pairs");
    report->result_count = 3;
    assert_holds(shown(report, (ViewOptions){}),
                 "\n================    Unidirectional Benchmark Result    ================\n"
                 "================ Src Device Id: 1 Src Device Type: Gpu ================\n"
                 "================ Dst Device Id: 1 Dst Device Type: Gpu ================\n\n"
                 "Data Size      Avg Time(us)   Avg BW(GB/s)   Min Time(us)   Peak BW(GB/s)  \n"
                 "64 MB          268.435        500.000        134.218        1000.000       \n\n");
    assert_holds(shown(report, (ViewOptions){.format = FORMAT_CSV}), ",ok,500,250,");
    report->results[2].transfer.op = OP_READ;
    report->results[2].transfer.bytes = 1536;
    assert_holds(shown(report, (ViewOptions){}), "1536 Bytes     268.435        250.000        ");
}

static void an_address_keeps_its_domain_and_its_function(void **state)
{
    Report *report = *state;
    TEXT_SET(report->machine.devices[1].bdf, "0001:0c:1f.5");
    assert_holds(shown(report, (ViewOptions){}), ",  0001:0c:1f.5\n");
}

static void one_failure_among_sizes_fails_the_cell(void **state)
{
    Report *report = *state;
    TEXT_SET(report->command, "validate");
    report->result_count = 3;
    result_fail(add_result(report, 1, 0, false, 1), STATUS_CORRUPT, CAUSE_OTHER, "bits flipped");
    add_result(report, 1, 0, false, 1);
    assert_holds(shown(report, (ViewOptions){}), "1         FAIL        PASS        \n");
}

static void only_a_terminal_gets_reasons_findings_and_colour(void **state)
{
    Report *report = *state;
    result_fail(&report->results[0], STATUS_NO_PATH, CAUSE_OTHER, "the bridge is out");
    report_add_finding(report, FINDING_HANG, SEVERITY_FAIL, "it stuck");
    const char *piped = shown(report, (ViewOptions){});
    assert_true(!strstr(piped, "bridge") && !strstr(piped, "stuck") && !strchr(piped, '\033'));
    const char *plain = shown(report, (ViewOptions){.terminal = true, .columns = 80});
    assert_holds(plain, "CPU 0 to GPU 1 (0000:0c:00.0): the bridge is out");
    assert_holds(plain, "CPU to CPU is measured only when named");
    assert_null(strchr(plain, '\033'));
    assert_holds(shown(report, (ViewOptions){.terminal = true, .colour = true}),
                 "\033[1;31mfail: hang: it stuck");
    assert_string_equal(shown(report, (ViewOptions){.quiet = true}), "fail: hang: it stuck\n");
}

static void hostile_text_stays_text_in_every_format(void **state)
{
    Report *report = *state;
    TEXT_SET(report->machine.devices[1].name, HOSTILE);
    TEXT_SET(report->command_line, HOSTILE);
    report_add_finding(report, FINDING_HANG, SEVERITY_FAIL, HOSTILE);
    report_add_note(report, HOSTILE);
    static const char *const commands[] = {"matrix", "pairs", "links", "unheard-of"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (int format = 0; format_names[format]; format++) {
            TEXT_SET(report->command, commands[i]);
            const char *text = shown(report, (ViewOptions){.format = (Format)format, .terminal = true});
            assert_true(!strchr(text, '\033') && !strstr(text, "\xc2\x9b") && !strstr(text, "\nnext"));
        }
    assert_holds(shown(report, (ViewOptions){.format = FORMAT_CSV}),
                 ",\"'=1<script>\"\"x\"\",|`\\x1b[31m\\u009b next\",");
    TEXT_SET(report->command, "matrix");
    assert_holds(shown(report, (ViewOptions){.format = FORMAT_MARKDOWN}),
                 "| \\=1&lt;script&gt;\"x\",\\|\\`\\\\x1b\\[31m\\\\u009b next |");
}

static void a_saved_report_looks_as_it_did(void **state)
{
    Report saved;
    Error error;
    json_t *json = json_loads(shown(*state, (ViewOptions){.format = FORMAT_JSON}), 0, nullptr);
    assert_true(report_from_json(json, &saved, &error));
    for (int format = 0; format_names[format]; format++) {
        char *before = strdup(shown(*state, (ViewOptions){.format = (Format)format}));
        assert_string_equal(shown(&saved, (ViewOptions){.format = (Format)format}), before);
        free(before);
    }
    json_decref(json);
    report_free(&saved);
}

#define WITH_REPORT(test) cmocka_unit_test_setup_teardown(test, make_report, free_report)

int main()
{
    const struct CMUnitTest tests[] = {
        WITH_REPORT(the_default_report_to_the_last_space),
        WITH_REPORT(tables_double_only_a_copy_within_one_memory),
        WITH_REPORT(an_address_keeps_its_domain_and_its_function),
        WITH_REPORT(one_failure_among_sizes_fails_the_cell),
        WITH_REPORT(only_a_terminal_gets_reasons_findings_and_colour),
        WITH_REPORT(hostile_text_stays_text_in_every_format),
        WITH_REPORT(a_saved_report_looks_as_it_did),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
