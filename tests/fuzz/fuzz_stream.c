/* What a worker says, read by the real supervisor. This file takes the place of measure/child.c. */
#include "fuzz.h"

#include "judge/judge.h"
#include "measure/child.h"
#include "measure/supervisor.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEVICES_PLANNED 2

/* The kernel gives out no such number, so the supervisor's signals reach nothing. */
#define NO_PROCESS INT_MAX

static const uint8_t *script;
static size_t script_size;

/* Each new worker says it all again. Its end of the socket is kept in `log_fd`. */
bool child_start(Child *child, Error *)
{
    int ends[2];
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0 &&
                     write(ends[1], script, script_size) >= 0 && shutdown(ends[1], SHUT_WR) == 0,
                 "cannot pose as a worker");
    *child = (Child){.pid = NO_PROCESS, .channel.fd = ends[0], .log_fd = ends[1], .exited = true};
    return true;
}

bool child_has_exited(Child *child)
{
    return child->exited;
}

void child_describe_exit(const Child *child, Error *description)
{
    error_set(description, "exit status %d", child->status);
}

void child_forget(Child *child)
{
    channel_close(&child->channel);
    close(child->log_fd);
    *child = (Child){};
}

static void measure(Supervisor *supervisor, const Machine *machine)
{
    Plan plan = {};
    Error error;
    int count = MIN(machine->device_count, DEVICES_PLANNED);
    for (int pair = 0; pair < count * count; pair++) {
        Transfer transfer = {.src = pair / count, .dst = pair % count, .bytes = MIB, .two_way = pair == 1};
        plan_add(&plan, &transfer, (Timing){});
    }
    (void)supervisor_run(supervisor, &plan, &error);
    plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script = data;
    script_size = size;
    Report report;
    Error error;
    report_init(&report);
    TEXT_SET(report.command, "matrix");
    Supervisor *supervisor = supervisor_open(&(SupervisorOptions){.backend = BACKEND_HSA}, &report, &error);
    if (supervisor)
        measure(supervisor, &report.machine);
    supervisor_close(supervisor);
    judge_report(&report);
    fuzz_display(&report);
    report_free(&report);
    return 0;
}
