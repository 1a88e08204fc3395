/* A saved result or a log of rocm_bandwidth_test, through to every format. */
#include "fuzz.h"

#include "judge/judge.h"
#include "model/choice.h"
#include "model/report_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Report report;
    Error error = {""};
    if (!report_load(fuzz_file(0, data, size).text, &report, &error)) {
        fuzz_require(error.message[0], "a file was refused without a reason");
        return 0;
    }
    /* Half of the inputs each way, since displaying takes most of the time. */
    if (size % 2) {
        judge_report(&report);
        (void)choice_make(&report, 2, &error);
    }
    judge_exit_code(&report, true);
    fuzz_display(&report);
    report_free(&report);
    return 0;
}
