#include "cli/interrupt.h"

#include "base/clock.h"
#include "judge/judge.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#define WIND_DOWN_NS (250 * NS_PER_MS)

static volatile sig_atomic_t pending;

static void note_signal(int)
{
    pending = 1;
}

/* It says nothing, since stderr may be what is blocked. The worker dies with us. */
static void give_up(int)
{
    _exit(EXIT_UNTESTED);
}

void interrupt_on(int number)
{
    /* Without SA_RESTART, so that a write to a stalled pipe gives way too. */
    struct sigaction action = {.sa_handler = note_signal};
    sigaction(number, &action, nullptr);
}

void interrupt_catch()
{
    interrupt_on(SIGINT);
    interrupt_on(SIGTERM);
}

bool interrupt_pending()
{
    return pending;
}

int64_t interrupt_after(int64_t limit_ns)
{
    struct itimerval timer = {
        .it_value = {.tv_sec = limit_ns / NS_PER_S + 1, .tv_usec = limit_ns % NS_PER_S / NS_PER_US},
    };
    signal(SIGALRM, give_up);
    setitimer(ITIMER_REAL, &timer, nullptr);
    return clock_deadline_ns() + limit_ns - MIN(WIND_DOWN_NS, limit_ns / 10);
}
