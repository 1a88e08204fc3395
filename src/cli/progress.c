#include "cli/progress.h"

#include "cli/output.h"
#include "cli/terminal.h"
#include "display/escape.h"

#include <stdlib.h>
#include <unistd.h>

#define BAR_WIDTH 20

static void erase(Progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

/* The first copy between PCIe peers can take a broken machine down, so this line stays on the screen. */
static void announce_peers(Progress *progress, const Transfer *transfer)
{
    const Machine *machine = progress->machine;
    int low = MIN(transfer->src, transfer->dst);
    int high = MAX(transfer->src, transfer->dst);
    Error why;
    if (!machine_pcie_peers(machine, low, high) || !transfer_has_path(machine, transfer, &why))
        return;
    if (!progress->announced)
        progress->announced = allocate((size_t)machine->link_count, sizeof(bool));
    bool *announced = &progress->announced[low * machine->device_count + high];
    if (*announced)
        return;
    *announced = true;
    erase(progress);
    output_message("trying PCIe peers %s and %s", device_label(&machine->devices[low]).text,
                   device_label(&machine->devices[high]).text);
}

static void draw(Progress *progress, const Round *round, int done, int total)
{
    char line[3 * sizeof(Phrase)] = "[";
    for (int i = 0; i < BAR_WIDTH; i++)
        TEXT_APPEND(line, "%c", (int64_t)i * total < (int64_t)done * BAR_WIDTH ? '#' : '.');
    TEXT_APPEND(line, "] %d/%d  %s", done, total, transfer_label(progress->machine, round->transfers).text);
    if (round->transfer_count > 1)
        TEXT_APPEND(line, " and %d more", round->transfer_count - 1);
    char *safe = escape_controls(line);
    fprintf(stderr, "\r%.*s\033[K", terminal_view(STDERR_FILENO).columns - 1, safe);
    free(safe);
    progress->drawn = true;
}

static void round_begins(void *context, const Round *round, int done, int total)
{
    for (int i = 0; i < round->transfer_count; i++)
        announce_peers(context, &round->transfers[i]);
    if (round->transfer_count > 0 && terminal_is_capable(STDERR_FILENO))
        draw(context, round, done, total);
}

Watcher progress_watcher(Progress *progress, const Machine *machine)
{
    *progress = (Progress){.machine = machine};
    return (Watcher){.context = progress, .round_begins = isatty(STDERR_FILENO) ? round_begins : nullptr};
}

void progress_end(Progress *progress)
{
    erase(progress);
    free(progress->announced);
    progress->announced = nullptr;
}
