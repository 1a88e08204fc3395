#include "launcher/command.h"

#include "world/world.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NOT_FOUND 127

static sigset_t held;
static sigset_t original;

void command_hold_signals()
{
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&held, signals[i]);
    sigprocmask(SIG_BLOCK, &held, &original);
}

static void prepend(const char *variable, const char *folder, const char *value)
{
    const char *old = getenv(variable);
    char *joined;
    if (asprintf(&joined, "%s%s%s%s", folder, value, old ? ":" : "", old ? old : "") < 0)
        abort();
    setenv(variable, joined, 1);
    free(joined);
}

static void become_command(char **words, const char *root, const char *own_folder)
{
    setenv(ROOT_VARIABLE, root, 1);
    prepend("LD_PRELOAD", own_folder, "/sim/libkfd-sim.so");
    prepend("PATH", own_folder, "/sim/bin");
    /* AddressSanitizer would insist on being the first library; the driver passes every call on to it. */
    prepend("ASAN_OPTIONS", "", "verify_asan_link_order=0");
    /* That part of hwloc asks the real processor. */
    setenv("HWLOC_COMPONENTS", "-x86", 0);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    execvp(words[0], words);
    fprintf(stderr, "kfd-sim: cannot run %s: %s\n", words[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

bool command_run(char **words, const char *root, int *status, Error *error)
{
    char own_folder[PATH_MAX];
    if (!realpath("/proc/self/exe", own_folder))
        return error_set(error, "cannot find this program's folder: %s", strerror(errno));
    *strrchr(own_folder, '/') = '\0';

    pid_t child = fork();
    if (child < 0)
        return error_set(error, "cannot start %s: %s", words[0], strerror(errno));
    if (child == 0)
        become_command(words, root, own_folder);

    while (waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        /* What the terminal sends has reached the command already. */
        if (sigwaitinfo(&held, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    return true;
}

int command_pass_on(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_SETMASK, &original, nullptr);
    return 128 + WTERMSIG(status);
}
