#include "model/report.h"
#include "unit.h"

#include <math.h>
#include <string.h>

static void make_report(Report *report)
{
    report_init(report);
    machine_add_device(&report->machine, DEVICE_CPU);
    Device *gpu = machine_add_device(&report->machine, DEVICE_GPU);
    TEXT_SET(gpu->name, "caf\xc3\xa9 \xff\"x\"");
    gpu->hive = UINT64_MAX;
    machine_init_links(&report->machine);
    machine_link(&report->machine, 1, 0)->access = true;

    Transfer transfer = transfer_make(&report->machine, OP_COPY, 0, 1, ENGINE_COPY, 5 * GIB);
    transfer.caveats = CAVEAT_REDUCED | CAVEAT_BUSY;
    Round round = {.transfers = &transfer, .transfer_count = 1};
    Result *result = APPEND(report->results, report->result_count);
    *result = result_make(&round, 0);
    result->mean_gb_s = 24.5;
    finding_add_device(report_add_finding(report, FINDING_OUTLIER, SEVERITY_WARN, "odd"), 1);
}

static void a_report_survives_json(void **)
{
    Report report;
    Report back;
    Error error;
    make_report(&report);
    json_t *json = report_to_json(&report);
    assert_true(report_from_json(json, &back, &error));
    json_t *again = report_to_json(&back);
    assert_true(json_equal(json, again));
    assert_string_equal(back.machine.devices[1].name, "caf\xc3\xa9 ?\"x\"");
    assert_true(back.machine.devices[1].hive == UINT64_MAX);
    assert_true(back.results[0].transfer.bytes == 5 * GIB);
    assert_true(isnan(back.results[0].peak_gb_s));
    assert_true(
        json_is_null(json_object_get(json_array_get(json_object_get(json, "results"), 0), "peak_gb_s")));
    json_decref(json);
    json_decref(again);
    report_free(&report);
    report_free(&back);
}

static void refuses(const char *list, const char *key, json_t *value, const char *cause)
{
    Report report;
    Error error;
    make_report(&report);
    json_t *json = report_to_json(&report);
    report_free(&report);
    json_object_set_new(list ? json_array_get(json_object_get(json, list), 0) : json, key, value);
    assert_false(report_from_json(json, &report, &error));
    assert_non_null(strstr(error.message, cause));
    json_decref(json);
}

static void a_bad_document_is_refused_with_its_cause(void **)
{
    refuses(nullptr, "schema", json_integer(2), "newer");
    refuses(nullptr, "machine", json_null(), "not a rocm-bw result");
    refuses("results", "dst", json_integer(2), "device 2");
    refuses("results", "src", json_integer(-1), "results: item 0: src");
    refuses("results", "status", json_string("fine"), "unknown word");
    refuses("findings", "devices", json_pack("[i]", 7), "finding 0");
}

static void the_gpu_does_the_work_of_a_host_copy(void **)
{
    Report report;
    Error why;
    make_report(&report);
    Transfer transfer = report.results[0].transfer;
    assert_int_equal(transfer_executor(&report.machine, &transfer), 1);
    assert_true(transfer_has_path(&report.machine, &transfer, &why));
    transfer.engine = ENGINE_CPU;
    assert_int_equal(transfer_executor(&report.machine, &transfer), 0);
    assert_false(transfer_has_path(&report.machine, &transfer, &why));
    report_free(&report);
}

static void gpus_at_one_address_are_told_apart_by_uuid(void **)
{
    Device gpus[] = {{.kind = DEVICE_GPU, .bdf = "0000:0c:00.0", .uuid = "GPU-a"},
                     {.kind = DEVICE_GPU, .bdf = "0000:0c:00.0", .uuid = "GPU-b"}};
    Machine both = {.devices = gpus, .device_count = 2};
    Machine first_only = {.devices = gpus, .device_count = 1};
    assert_int_equal(machine_find_exact(&both, &gpus[0]), 0);
    assert_int_equal(machine_find_exact(&both, &gpus[1]), 1);
    assert_int_equal(machine_find_exact(&first_only, &gpus[1]), UNKNOWN);
    assert_int_equal(machine_find(&first_only, &gpus[1]), 0);
    gpus[0].uuid[0] = '\0';
    assert_int_equal(machine_find_exact(&first_only, &gpus[1]), 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_survives_json),
        cmocka_unit_test(a_bad_document_is_refused_with_its_cause),
        cmocka_unit_test(the_gpu_does_the_work_of_a_host_copy),
        cmocka_unit_test(gpus_at_one_address_are_told_apart_by_uuid),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
