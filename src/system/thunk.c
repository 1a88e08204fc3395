/* Runs the libhsakmt helper (hsa/thunk), which must not share a process with ROCr, and reads its lines. */
#include "base/clock.h"
#include "system/folder.h"
#include "system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER "rocm-bw-thunk"
#define HELPER_S 5

static bool start_helper(int output_fd, pid_t *pid, Error *error)
{
    char path[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", path, sizeof path - sizeof HELPER - 1) > 0 ? strrchr(path, '/') : nullptr;
    if (!slash)
        return error_set(error, "cannot find " HELPER ": /proc/self/exe cannot be read");
    memcpy(slash + 1, HELPER, sizeof HELPER);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    int failure = posix_spawn(pid, path, &actions, nullptr, (char *[]){HELPER, nullptr}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !failure || error_set(error, "cannot run %s: %s. It is built where libhsakmt is installed", path,
                                 strerror(failure));
}

static bool await_helper(pid_t pid, int64_t deadline_ns)
{
    while (waitpid(pid, nullptr, WNOHANG) == 0) {
        if (clock_deadline_ns() > deadline_ns) {
            kill(pid, SIGKILL);
            return false;
        }
        clock_sleep_ns(2 * NS_PER_MS);
    }
    return true;
}

static void note_unopened(const char *answer, Report *report)
{
    char list[400] = "";
    for (int i = 0; i < report->machine.device_count; i++) {
        const Device *gpu = &report->machine.devices[i];
        Phrase line;
        TEXT_FORMAT(line.text, "\nrender %d\n", gpu->render_minor);
        if (gpu->render_minor != UNKNOWN && !strstr(answer, line.text))
            TEXT_APPEND(list, "%s%s", list[0] ? ", " : "", device_label(gpu).text);
    }
    if (list[0])
        report_add_note(report, "libhsakmt cannot open %s", list);
}

static void read_answer(const char *answer, Report *report)
{
    Witnesses *witnesses = &report->machine.witnesses;
    int major = keyed_int(answer, "major");
    int minor = keyed_int(answer, "minor");
    if (major != UNKNOWN && minor != UNKNOWN)
        TEXT_FORMAT(witnesses->kfd_interface, "%d.%d", major, minor);
    witnesses->thunk = keyed_int(answer, "gpus");
    if (witnesses->thunk != UNKNOWN) {
        note_unopened(answer, report);
        return;
    }
    const char *cause = strstr(answer, "error ");
    cause = cause ? cause + strlen("error ") : answer[0] ? answer : "it ended without a word";
    report_add_note(report, HELPER ": %.*s", (int)strcspn(cause, "\n"), cause);
}

bool system_ask_thunk(Report *report, int64_t deadline_ns, Error *error)
{
    int output_fd = memfd_create(HELPER, MFD_CLOEXEC);
    if (output_fd < 0)
        return error_set(error, "cannot run " HELPER ": %s", strerror(errno));
    pid_t pid = 0;
    bool started = start_helper(output_fd, &pid, error);
    int64_t patience_ends_ns = clock_deadline_ns() + HELPER_S * NS_PER_S;
    bool hurried = deadline_ns && deadline_ns < patience_ends_ns;
    if (started && await_helper(pid, hurried ? deadline_ns : patience_ends_ns)) {
        char answer[16 * DEVICES_MAX] = "";
        if (pread(output_fd, answer, sizeof answer - 1, 0) >= 0)
            read_answer(answer, report);
    } else if (started && hurried) {
        report->cut_short = true;
    } else if (started) {
        Finding *finding =
            report_add_finding(report, FINDING_HANG, SEVERITY_FAIL,
                               "The driver did not answer libhsakmt in %d s (PID %d).", HELPER_S, (int)pid);
        TEXT_SET(finding->remedy, "Look in dmesg; reset the GPU or restart the machine.");
    }
    close(output_fd);
    return started;
}
