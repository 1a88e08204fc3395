#include "measure/child.h"

#include "base/text.h"
#include "measure/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEND_TIMEOUT_S 10

/* Whoever reads our output would otherwise wait for a worker that is stuck in the kernel. */
static void close_inherited(posix_spawn_file_actions_t *actions)
{
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, nullptr, 10);
        if (fd > STDERR_FILENO && fd != dirfd(folder))
            posix_spawn_file_actions_addclose(actions, fd);
    }
    if (folder)
        closedir(folder);
}

static int spawn(Child *child, int stream_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, stream_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->log_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->log_fd, STDERR_FILENO);
    close_inherited(&actions);

    /* In a process group of its own, Ctrl-C and Ctrl-Z reach only the supervisor. */
    posix_spawnattr_t attributes;
    sigset_t no_signals;
    sigemptyset(&no_signals);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    char *argv[] = {"rocm-bw", WORKER_FLAG, nullptr};
    int failure = posix_spawn(&child->pid, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool child_start(Child *child, Error *error)
{
    int ends[2];
    *child = (Child){};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start the worker process: %s", strerror(errno));
    struct timeval timeout = {.tv_sec = SEND_TIMEOUT_S};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    child->channel.fd = ends[0];
    child->log_fd = memfd_create("worker-log", MFD_CLOEXEC);
    int failure = child->log_fd < 0 ? errno : spawn(child, ends[1]);
    close(ends[1]);
    if (failure)
        child_forget(child);
    return !failure || error_set(error, "cannot start the worker process: %s", strerror(failure));
}

bool child_has_exited(Child *child)
{
    child->exited = child->exited || waitpid(child->pid, &child->status, WNOHANG) != 0;
    return child->exited;
}

void child_describe_exit(const Child *child, Error *description)
{
    if (WIFSIGNALED(child->status))
        error_set(description, "killed by signal %d (%s)", WTERMSIG(child->status),
                  strsignal(WTERMSIG(child->status)));
    else
        error_set(description, "exit status %d", WEXITSTATUS(child->status));

    char tail[200] = "";
    off_t end = lseek(child->log_fd, 0, SEEK_END);
    off_t start = end > (off_t)sizeof tail - 1 ? end - ((off_t)sizeof tail - 1) : 0;
    ssize_t length = pread(child->log_fd, tail, sizeof tail - 1, start);
    while (length > 0 && tail[length - 1] == '\n')
        tail[--length] = '\0';
    const char *newline = strrchr(tail, '\n');
    if (length > 0)
        TEXT_APPEND(description->message, ": %s", newline ? newline + 1 : tail);
}

void child_forget(Child *child)
{
    channel_close(&child->channel);
    if (child->log_fd >= 0)
        close(child->log_fd);
    *child = (Child){};
}
