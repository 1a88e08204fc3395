#include "daemon/daemon.h"

#include "base/clock.h"
#include "base/replace.h"
#include "daemon/http.h"
#include "daemon/notify.h"
#include "daemon/watch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define FAREWELL_S 20

static const int handled_signals[] = {SIGHUP, SIGINT, SIGTERM};

typedef struct Daemon {
    const DaemonHooks *hooks;
    struct event_base *base;
    struct event *events[COUNT_OF(handled_signals) + 1];
    Server *server;
    Board board;
    Watch watch;
} Daemon;

static bool read_settings(const DaemonHooks *hooks, DaemonSettings *settings, Error *error)
{
    return hooks->read_settings(hooks->context, settings, error) &&
           (!settings->textfile[0] || replace_check(settings->textfile, error) ||
            error_set(error, "textfile: %s", error->message));
}

/* The old port is let go only once the new one is ours. */
static bool move_server(Daemon *daemon, const char *address, Error *error)
{
    Server *server = http_open(daemon->base, &daemon->board, address, error);
    if (!server)
        return false;
    if (daemon->server)
        http_close(daemon->server);
    daemon->server = server;
    return true;
}

static bool names_gpus_here(Daemon *daemon, const DaemonSettings *settings, Error *error)
{
    const Machine *machine = &daemon->board.reading.machine;
    bool chosen[DEVICES_MAX];
    bool sound = true;
    if (settings->gpus[0])
        WITH_BOARD(&daemon->board, sound = daemon->hooks->choose(machine, settings->gpus, chosen, error));
    return sound;
}

static bool reload(Daemon *daemon, Error *error)
{
    Board *board = &daemon->board;
    DaemonSettings settings;
    if (!read_settings(daemon->hooks, &settings, error) || !names_gpus_here(daemon, &settings, error))
        return false;
    if (strcmp(settings.db, board->settings.db) != 0 || settings.backend != board->settings.backend)
        return error_set(error, "db and backend change only with a restart");
    if (strcmp(settings.listen, board->settings.listen) != 0 && !move_server(daemon, settings.listen, error))
        return false;
    WITH_BOARD(board, board->settings = settings; pthread_cond_signal(&board->wake));
    return true;
}

static void on_signal(evutil_socket_t number, short, void *context)
{
    Daemon *daemon = context;
    Error error;
    if (number != SIGHUP)
        event_base_loopbreak(daemon->base);
    else if (reload(daemon, &error))
        daemon->hooks->say("reloaded the settings; listening on %s", http_url(daemon->server).text);
    else
        daemon->hooks->say("keeping the old settings: %s", error.message);
}

static void on_watchdog(evutil_socket_t, short, void *board)
{
    if (board_is_alive(board))
        notify("WATCHDOG=1");
}

static void add_events(Daemon *daemon)
{
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        daemon->events[i] = evsignal_new(daemon->base, handled_signals[i], on_signal, daemon);
        event_add(daemon->events[i], nullptr);
    }
    struct event *watchdog = event_new(daemon->base, -1, EV_PERSIST, on_watchdog, &daemon->board);
    int64_t period_ns = notify_watchdog_ns() / 3;
    daemon->events[COUNT_OF(handled_signals)] = watchdog;
    if (period_ns)
        event_add(watchdog, &(struct timeval){period_ns / NS_PER_S, period_ns % NS_PER_S / NS_PER_US});
}

/* Signals go to the first thread alone, so that no wait of the second is cut short. */
static bool start_watching(Daemon *daemon, pthread_t *thread, Error *error)
{
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaddset(&blocked, handled_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(thread, nullptr, watch_run, &daemon->watch);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return !failure || error_set(error, "cannot start a thread: %s", strerror(failure));
}

/* False if the watch thread is stuck, and so may still use the board. */
static bool serve(Daemon *daemon, pthread_t thread)
{
    Board *board = &daemon->board;
    notify("READY=1");
    event_base_dispatch(daemon->base);
    notify("STOPPING=1");
    WITH_BOARD(board, board->stopping = true; pthread_cond_signal(&board->wake));
    return pthread_timedjoin_np(thread, nullptr, &(struct timespec){.tv_sec = time(nullptr) + FAREWELL_S}) ==
           0;
}

static void tidy(Daemon *daemon)
{
    watch_close(&daemon->watch);
    if (daemon->server)
        http_close(daemon->server);
    for (size_t i = 0; i < COUNT_OF(daemon->events); i++)
        event_free(daemon->events[i]);
    event_base_free(daemon->base);
    board_free(&daemon->board);
    free(daemon);
}

bool daemon_run(const DaemonHooks *hooks, Error *error)
{
    DaemonSettings settings;
    if (!read_settings(hooks, &settings, error))
        return false;
    struct event_base *base = event_base_new();
    if (!base)
        return error_set(error, "cannot start libevent");
    Daemon *daemon = allocate(1, sizeof *daemon);
    daemon->hooks = hooks;
    daemon->base = base;
    board_init(&daemon->board, &settings);
    add_events(daemon);
    bool started = move_server(daemon, settings.listen, error) &&
                   watch_open(&daemon->watch, &daemon->board, hooks, error) &&
                   names_gpus_here(daemon, &settings, error);
    if (started)
        hooks->say("listening on %s; the history is %s", http_url(daemon->server).text,
                   daemon->watch.database.path);
    pthread_t thread;
    started = started && start_watching(daemon, &thread, error);
    if (!started || serve(daemon, thread))
        tidy(daemon);
    return started;
}
