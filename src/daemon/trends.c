#include "daemon/trends.h"

#include "daemon/history.h"
#include "daemon/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A device that the latest probe did not see is added, with what its key says of it. */
static int find_device(Machine *machine, const char *key)
{
    for (int i = 0; i < machine->device_count; i++)
        if (strcmp(device_key(&machine->devices[i]).text, key) == 0)
            return i;
    if (machine->device_count == DEVICES_MAX)
        return UNKNOWN;
    bool is_cpu = strncmp(key, "cpu", strlen("cpu")) == 0;
    const char *slash = strchr(key, '/');
    Device *device = machine_add_device(machine, is_cpu ? DEVICE_CPU : DEVICE_GPU);
    TEXT_SET(device->name, "no longer seen");
    if (is_cpu)
        device->numa_node = (int)strtol(key + strlen("cpu"), nullptr, 10);
    else
        TEXT_FORMAT(device->bdf, "%.*s", (int)strcspn(key, "/"), key);
    if (slash)
        device->partition = (int)strtol(slash + 1, nullptr, 10);
    return device->index;
}

/* Sample by sample while all are still there, and day by day after that; neighbours share a point. */
static void read_trend(Database *database, int64_t link, int64_t samples, Result *result)
{
    bool recent = samples <= SERIES_SAMPLES_KEPT;
    int64_t rows =
        recent ? samples : DATABASE_RUN(database, "SELECT count(*) FROM days WHERE link = ?", "i", link);
    int64_t points = MIN(rows, TREND_POINTS);
    sqlite3_stmt *query = database_query(
        database,
        recent ? "SELECT time, 1, fault, peak IS NOT NULL, coalesce(peak, 0), peak, peak FROM samples"
                 " WHERE link = ? ORDER BY number"
               : "SELECT day * 86400, samples, faults, rates, total, least, most FROM days WHERE link = ?"
                 " ORDER BY day",
        "i", link);
    double rates = 0;
    double total = 0;
    for (int64_t row = 0; database_next(database, query); row++) {
        if (row == 0 || (row < rows && row * points / rows == result->trend_count)) {
            TrendPoint *fresh = APPEND(result->trend, result->trend_count);
            *fresh = (TrendPoint){.min_gb_s = NAN, .max_gb_s = NAN};
            TEXT_SET(fresh->time, text_time(sqlite3_column_int64(query, 0)).text);
            rates = total = 0;
        }
        TrendPoint *point = &result->trend[result->trend_count - 1];
        point->probes += (uint64_t)sqlite3_column_int64(query, 1);
        point->faults += (uint64_t)sqlite3_column_int64(query, 2);
        rates += sqlite3_column_double(query, 3);
        total += sqlite3_column_double(query, 4);
        point->mean_gb_s = rates > 0 ? total / rates : NAN;
        point->min_gb_s = fmin(point->min_gb_s, column_double(query, 5));
        point->max_gb_s = fmax(point->max_gb_s, column_double(query, 6));
    }
}

static int read_word(Database *database, sqlite3_stmt *query, int column, Names names)
{
    int value = names_find(names, column_text(query, column));
    if (value == UNKNOWN)
        database_refuse(database, "is damaged (a link is of no known kind)");
    return MAX(value, 0);
}

/* The latest report has more to say of a link than its sample does, such as the verdict. */
static void prefer_latest(const Report *latest, Result *result)
{
    for (const Result *full = latest->results; full < latest->results + latest->result_count; full++)
        if (transfer_same_way(&full->transfer, &result->transfer) && full->pattern == result->pattern &&
            full->transfer.bytes == result->transfer.bytes && strcmp(full->time, result->time) == 0) {
            *result = *full;
            result->trend = nullptr;
            result->trend_count = 0;
            return;
        }
}

static void read_link(Database *database, sqlite3_stmt *query, const Report *latest, Report *report)
{
    Transfer transfer;
    record_init(&transfer_record, &transfer);
    transfer.src = find_device(&report->machine, column_text(query, 1));
    transfer.dst = find_device(&report->machine, column_text(query, 2));
    if (transfer.src == UNKNOWN || transfer.dst == UNKNOWN)
        return;
    transfer.op = (Op)read_word(database, query, 3, op_names);
    transfer.two_way = read_word(database, query, 4, traffic_names) == TRAFFIC_TWO_WAY;
    transfer.engine = (Engine)read_word(database, query, 5, engine_names);
    transfer.by = (By)read_word(database, query, 6, by_names);
    transfer.bytes = (uint64_t)column_int64(query, 7);

    Result *result = APPEND(report->results, report->result_count);
    *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    TEXT_SET(result->time, text_time(column_int64(query, 10)).text);
    result->status = (Status)read_word(database, query, 11, status_names);
    result->peak_gb_s = column_double(query, 12);
    result->mean_gb_s = column_double(query, 13);
    result->samples = UNKNOWN;
    prefer_latest(latest, result);
    result->baseline_gb_s = column_double(query, 9);
    read_trend(database, column_int64(query, 0), column_int64(query, 8), result);
}

/* A path that has never passed its trial has no past, but must not go unlisted. */
static void add_failures(const Report *latest, Report *report)
{
    for (const Result *failed = latest->results; failed < latest->results + latest->result_count; failed++) {
        bool listed = !result_failed(failed) || failed->trend;
        for (int i = 0; !listed && i < report->result_count; i++)
            listed = result_failed(&report->results[i]) &&
                     transfer_same_way(&report->results[i].transfer, &failed->transfer);
        if (!listed)
            *APPEND(report->results, report->result_count) = *failed;
    }
}

bool trends_read(Database *database, Report *report, Error *error)
{
    History history;
    if (!history_read(database, &history, error))
        return false;
    Report *latest = &history.latest;
    if (history.probes > 0)
        SWAP(report->environment, latest->environment);
    SWAP(report->machine, latest->machine);
    SWAP(report->findings, latest->findings);
    SWAP(report->finding_count, latest->finding_count);

    database_begin(database, false);
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT id, src, dst, op, pattern, engine, executor, bytes, samples, baseline, time, "
                       "status, peak, mean"
                       " FROM links JOIN samples ON link = id AND number = links.samples ORDER BY id",
                       "");
    while (database_next(database, query))
        read_link(database, query, latest, report);
    add_failures(latest, report);
    history_free(&history);
    /* That lays the links out anew, around any device that was added. */
    return database_end(database, error) && machine_validate(&report->machine, error);
}
