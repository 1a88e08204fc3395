#include "daemon/history.h"

#include "daemon/latest.h"
#include "daemon/series.h"
#include "judge/judge.h"

#include <stdlib.h>

void history_init(History *history)
{
    *history = (History){.good_at = UNKNOWN};
    report_init(&history->latest);
}

void history_free(History *history)
{
    report_free(&history->latest);
    roster_free(&history->roster);
}

static void read_latest(Database *database, History *history)
{
    history_init(history);
    sqlite3_stmt *query = database_query(database, "SELECT probes, good_at, report FROM latest", "");
    if (!database_next(database, query)) {
        database_refuse(database, "is damaged (it has lost its latest probe)");
        return;
    }
    history->probes = column_int64(query, 0);
    history->good_at = column_int64(query, 1);
    json_t *json = json_loads(column_text(query, 2), 0, nullptr);
    sqlite3_finalize(query);
    Error why;
    if (history->probes > 0 && !report_from_json(json, &history->latest, &why)) {
        error_set(&why, "holds a result that cannot be read (%s)", why.message);
        database_refuse(database, why.message);
    }
    json_decref(json);
}

bool history_read(Database *database, History *history, Error *error)
{
    database_begin(database, false);
    read_latest(database, history);
    roster_read(database, &history->roster);
    if (database_end(database, error))
        return true;
    history_free(history);
    history_init(history);
    return false;
}

bool history_wants(const Report *report)
{
    bool tried = false;
    for (int i = 0; i < report->result_count; i++)
        tried |= result_was_tried(&report->results[i]);
    return tried && (!report->cut_short || judge_exit_code(report, false) == EXIT_FAULT);
}

/* Measured, with nothing failing on it; or, for UNKNOWN, on anything. */
static bool passed(const Report *report, int device)
{
    bool measured = false;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (device != UNKNOWN && !transfer_uses(&result->transfer, device))
            continue;
        if (result_failed(result) || result->verdict == VERDICT_FAIL)
            return false;
        measured |= result->status == STATUS_OK;
    }
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++)
        if (finding->severity == SEVERITY_FAIL &&
            (device == UNKNOWN || finding_names_device(finding, device)))
            return false;
    return measured && !report->cut_short;
}

static void store_latest(Database *database, const Report *report, const History *before, int64_t now)
{
    Report merged;
    Error why;
    json_t *json = report_to_json(report);
    if (!report_from_json(json, &merged, &why))
        database_refuse(database, why.message);
    json_decref(json);
    latest_add_unseen(&merged, &before->latest, &before->roster);
    latest_carry(&merged, &before->latest);
    json = report_to_json(&merged);
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15));
    DATABASE_RUN(database, "UPDATE latest SET probes = probes + 1, good_at = nullif(?, -1), report = ?", "it",
                 passed(report, UNKNOWN) ? now : before->good_at, text);
    free(text);
    json_decref(json);
    report_free(&merged);
}

bool history_record(Database *database, Report *report, int64_t now, int64_t *number, Error *error)
{
    const Machine *machine = &report->machine;
    History before;
    database_begin(database, true);
    read_latest(database, &before);
    roster_read(database, &before.roster);
    *number = before.probes + 1;
    for (int i = 0; i < report->result_count; i++) {
        TEXT_SET(report->results[i].time, text_time(now).text);
        series_add(database, *number, now, report, &report->results[i]);
    }
    roster_learn(database, machine);
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && passed(report, i))
            DATABASE_RUN(database, "UPDATE gpus SET good_at = ? WHERE bdf = ?", "it", now,
                         machine->devices[i].bdf);
    store_latest(database, report, &before, now);
    history_free(&before);
    return database_end(database, error);
}

void history_pretend(History *history, Report *report, int64_t now)
{
    if (passed(report, UNKNOWN))
        history->good_at = now;
    latest_carry(report, &history->latest);
    SWAP(history->latest, *report);
}
