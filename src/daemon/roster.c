#include "daemon/roster.h"

#include <stdlib.h>
#include <string.h>

void roster_read(Database *database, Roster *roster)
{
    *roster = (Roster){};
    const char *unsettled = database_has_daemon(database) ? nullptr : ROSTER_UNFINISHED;
    sqlite3_stmt *query = database_query(
        database,
        "SELECT bdf, uuid, name, good_at, coalesce(quarantine, CASE WHEN intent THEN ? END) FROM gpus", "t",
        unsettled);
    while (database_next(database, query)) {
        KnownGpu *gpu = APPEND(roster->gpus, roster->count);
        TEXT_SET(gpu->bdf, column_text(query, 0));
        TEXT_SET(gpu->uuid, column_text(query, 1));
        TEXT_SET(gpu->name, column_text(query, 2));
        gpu->good_at = column_int64(query, 3);
        TEXT_SET(gpu->quarantine, column_text(query, 4));
    }
}

void roster_free(Roster *roster)
{
    free(roster->gpus);
    *roster = (Roster){};
}

static bool is_same(const KnownGpu *known, const Device *gpu)
{
    return gpu->kind == DEVICE_GPU &&
           (strcmp(known->bdf, gpu->bdf) == 0 || (known->uuid[0] && strcmp(known->uuid, gpu->uuid) == 0));
}

const KnownGpu *roster_find(const Roster *roster, const Device *gpu)
{
    const KnownGpu *found = nullptr;
    for (const KnownGpu *known = roster->gpus; known < roster->gpus + roster->count; known++) {
        if (is_same(known, gpu) && known->quarantine[0])
            return known;
        if (is_same(known, gpu) && (!found || known->good_at > found->good_at))
            found = known;
    }
    return found;
}

void roster_learn(Database *database, const Machine *machine)
{
    for (int i = 0; i < machine->device_count; i++) {
        const Device *gpu = &machine->devices[i];
        if (gpu->kind == DEVICE_GPU && gpu->bdf[0] && machine_package_leader(machine, i) == i)
            DATABASE_RUN(database,
                         "INSERT INTO gpus (bdf, uuid, name) VALUES (?1, ?2, ?3) ON CONFLICT (bdf) DO UPDATE"
                         " SET uuid = ?2, name = ?3 WHERE quarantine IS NULL AND ?2 NOT IN ('', uuid)",
                         "ttt", gpu->bdf, gpu->uuid, gpu->name);
    }
}

void roster_intend(Database *database, const Machine *machine, const bool *chosen)
{
    roster_learn(database, machine);
    for (int i = 0; i < machine->device_count; i++)
        if (chosen[i])
            DATABASE_RUN(database, "UPDATE gpus SET intent = 1 WHERE bdf = ?", "t", machine->devices[i].bdf);
}

void roster_settle(Database *database, const char *quarantine)
{
    DATABASE_RUN(database,
                 "UPDATE gpus SET intent = 0, quarantine = coalesce(nullif(?, ''), quarantine) WHERE intent",
                 "t", quarantine);
}

int roster_release(Database *database, const char *bdf)
{
    if (!database_has_daemon(database))
        roster_settle(database, ROSTER_UNFINISHED);
    return (int)DATABASE_RUN(
        database, "UPDATE gpus SET quarantine = NULL WHERE quarantine IS NOT NULL AND bdf = coalesce(?, bdf)",
        "t", bdf);
}

int roster_forget(Database *database, const char *bdf)
{
    if (!database_has_daemon(database))
        roster_settle(database, ROSTER_UNFINISHED);
    return (int)DATABASE_RUN(database, "DELETE FROM gpus WHERE bdf = coalesce(?, bdf) AND NOT intent", "t",
                             bdf);
}

static bool is_accounted_for(const KnownGpu *known, const Machine *machine)
{
    for (int i = 0; i < machine->device_count; i++)
        if (is_same(known, &machine->devices[i]))
            return true;
    for (int i = 0; i < machine->absent_gpu_count; i++)
        if (machine->absent_gpus[i].hidden && strcmp(machine->absent_gpus[i].bdf, known->bdf) == 0)
            return true;
    return false;
}

void roster_report_missing(const Roster *roster, Report *report)
{
    for (const KnownGpu *known = roster->gpus; known < roster->gpus + roster->count; known++) {
        if (is_accounted_for(known, &report->machine))
            continue;
        Finding *finding = report_add_finding(report, FINDING_MISSING_GPU, SEVERITY_FAIL,
                                              "The %s that was at %s is gone.", known->name, known->bdf);
        TEXT_FORMAT(finding->remedy,
                    "Look in dmesg, and check its power and seating. If it was taken out on purpose, run: "
                    "rocm-bw history --forget %s",
                    known->bdf);
    }
}

static void report_quarantine(const Roster *roster, const KnownGpu *first, Report *report)
{
    char addresses[320] = "";
    Finding *finding = report_add_finding(report, FINDING_HANG, SEVERITY_FAIL, "In quarantine:");
    for (const KnownGpu *known = first; known < roster->gpus + roster->count; known++) {
        if (strcmp(known->quarantine, first->quarantine) != 0)
            continue;
        TEXT_APPEND(addresses, "%s%s", known > first ? "," : "", known->bdf);
        for (int i = 0; i < report->machine.device_count; i++)
            if (is_same(known, &report->machine.devices[i]))
                finding_add_device(finding, i);
    }
    TEXT_APPEND(finding->message, " %s, because %s.", addresses, first->quarantine);
    TEXT_FORMAT(
        finding->remedy,
        "Look in dmesg, and run `rocm-bw check` when a reset would do no harm. To let the daemon probe "
        "again: rocm-bw history --clear-quarantine --gpus %s",
        addresses);
}

void roster_report_quarantines(const Roster *roster, Report *report)
{
    for (const KnownGpu *known = roster->gpus; known < roster->gpus + roster->count; known++) {
        const KnownGpu *first = roster->gpus;
        while (strcmp(first->quarantine, known->quarantine) != 0)
            first++;
        if (known->quarantine[0] && first == known)
            report_quarantine(roster, known, report);
    }
}
