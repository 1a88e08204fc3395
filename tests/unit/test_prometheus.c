#include "display/display.h"
#include "machines.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static char *print(const Report *report)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    display_report(out, report, &(ViewOptions){.format = FORMAT_PROMETHEUS});
    fclose(out);
    return text;
}

static Report report_of_two()
{
    Report report;
    report_init(&report);
    report.machine = machine_from((Blueprint){1, 1, 1, 1, 1});
    TEXT_SET(report.machine.devices[1].bdf, "0000:0c:00.0");
    Transfer transfer = transfer_make(&report.machine, OP_COPY, 0, 1, ENGINE_COPY, 4096);
    for (int i = 0; i < 2; i++) {
        Result *result = APPEND(report.results, report.result_count);
        *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
        result->mean_gb_s = 25.5;
    }
    return report;
}

static void a_name_stays_text(void **)
{
    Report report = report_of_two();
    TEXT_SET(report.machine.devices[1].name, "a\"} 1\nb\\\x1b");
    char *text = print(&report);
    assert_non_null(strstr(text, "{device=\"0000:0c:00.0\",name=\"a\\\"} 1 b\\\\\\\\x1b\"} 1\n"));
    free(text);
    report_free(&report);
}

static void like_results_are_different_series(void **)
{
    Report report = report_of_two();
    char *text = print(&report);
    assert_non_null(strstr(text, "size=\"4096\"} 25500000000\n"));
    assert_non_null(strstr(text, "size=\"4096\",variant=\"2\"} 25500000000\n"));
    free(text);
    report_free(&report);
}

static void neither_a_failure_nor_an_unknown_has_a_figure(void **)
{
    Report report = report_of_two();
    result_fail(&report.results[0], STATUS_CORRUPT, CAUSE_OTHER, "wrong");
    result_fail(&report.results[1], STATUS_SKIPPED, CAUSE_OTHER, "not run");
    char *text = print(&report);
    assert_non_null(strstr(text, "size=\"4096\"} 0\n"));
    assert_null(strstr(text, "variant"));
    assert_null(strstr(text, "bytes_per_second"));
    assert_null(strstr(text, "replays"));
    free(text);
    report_free(&report);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_stays_text),
        cmocka_unit_test(like_results_are_different_series),
        cmocka_unit_test(neither_a_failure_nor_an_unknown_has_a_figure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
