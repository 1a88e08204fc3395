#include "daemon/board.h"

#include "base/clock.h"

#include <stdlib.h>

#define STUCK_NS (60 * NS_PER_S)

Names standing_names = {"idle",    "unknown",     "busy",     "exclusive",
                        "display", "quarantined", "excluded", nullptr};
Names outcome_names = {"finished", "gave-way", "failed", nullptr};

void board_init(Board *board, const DaemonSettings *settings)
{
    *board = (Board){.settings = *settings, .heartbeat_ns = clock_deadline_ns()};
    clock_init_condition(&board->wake);
    pthread_mutex_init(&board->lock, nullptr);
    report_init(&board->reading);
    report_init(&board->trends);
    report_init(&board->failure);
    history_init(&board->history);
}

void board_free(Board *board)
{
    report_free(&board->reading);
    report_free(&board->trends);
    report_free(&board->failure);
    history_free(&board->history);
    free(board->gpus);
}

bool board_beat(void *board)
{
    ((Board *)board)->heartbeat_ns = clock_deadline_ns();
    return !((Board *)board)->stopping;
}

bool board_is_alive(const Board *board)
{
    return clock_deadline_ns() - board->heartbeat_ns < STUCK_NS;
}
