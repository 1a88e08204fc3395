#include "daemon/series.h"

#include "daemon/latest.h"
#include "judge/compare/digest.h"
#include "measure/sizes.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The baseline is the best median of this many sound samples in a row, so a slow drift cannot lower it. */
#define WINDOW 5

/* A smaller copy is a trial of the path, and its rate is mostly start-up. */
#define SMALLEST_RATED (16 * MIB)

enum { KERNEL, DRIVER, RUNTIME, STATE, CONDITION_COUNT };
static Names condition_names = {"kernel", "driver", "runtime", "link"};

typedef struct Conditions {
    char values[CONDITION_COUNT][128];
} Conditions;

typedef struct Series {
    int64_t id;
    int64_t samples;
    int64_t sound;
    int64_t low; /* samples in a row below the baseline */
    double baseline_gb_s;
    Conditions when_sound;
} Series;

/* Work that differs in a way that the table has no column for is not followed. */
static bool is_followed(const Result *result)
{
    const Transfer *transfer = &result->transfer;
    return result_was_tried(result) && result->pattern != TRAFFIC_CONCURRENT && transfer->op != OP_CHASE &&
           transfer->shape == SHAPE_LINEAR && transfer->memory == MEMORY_PINNED && transfer->via <= 0 &&
           !(transfer->caveats & CAVEAT_REDUCED) &&
           (transfer->bytes >= SMALLEST_RATED || result_failed(result));
}

/* Another model in the slot, or another partition mode, starts another series. Names change with ROCm. */
static Phrase hardware_of(const Device *src, const Device *dst)
{
    Phrase hardware = {""};
    const Device *ends[] = {src, dst};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->kind == DEVICE_GPU)
            TEXT_APPEND(hardware.text, "%s%04x%s%s", hardware.text[0] ? " " : "", MAX(ends[i]->device_id, 0),
                        ends[i]->partition == UNKNOWN ? "" : "/",
                        ends[i]->partition == UNKNOWN ? "" : ends[i]->compute_partition);
    return hardware;
}

/* A trial that failed counts against the link that it stood for. Where there is no such series, `id` is 0. */
static Series find_series(Database *database, const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    const Device *src = &machine->devices[transfer->src];
    const Device *dst = &machine->devices[transfer->dst];
    static const char *const steps[] = {
        "INSERT OR IGNORE INTO links (src, dst, op, pattern, engine, executor, bytes, hardware)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        "SELECT id, samples, sound, low, baseline, kernel, driver, runtime, state FROM links"
        " WHERE (src, dst, op, pattern, engine, executor, bytes, hardware) = (?, ?, ?, ?, ?, ?, ?, ?)",
    };
    Series series = {.baseline_gb_s = NAN};
    bool trial = transfer->bytes < SMALLEST_RATED;
    for (size_t step = trial; step < COUNT_OF(steps); step++) {
        sqlite3_stmt *query =
            database_query(database, steps[step], "ttttttit", device_key(src).text, device_key(dst).text,
                           op_names[transfer->op], traffic_names[result->pattern],
                           engine_names[transfer->engine], by_names[transfer->by],
                           (int64_t)(trial ? LINK_BYTES : transfer->bytes), hardware_of(src, dst).text);
        while (database_next(database, query)) {
            series = (Series){.id = column_int64(query, 0),
                              .samples = column_int64(query, 1),
                              .sound = column_int64(query, 2),
                              .low = column_int64(query, 3),
                              .baseline_gb_s = column_double(query, 4)};
            for (int i = 0; i < CONDITION_COUNT; i++)
                TEXT_SET(series.when_sound.values[i], column_text(query, 5 + i));
        }
    }
    return series;
}

static Conditions conditions_of(const Report *report, const Transfer *transfer)
{
    Conditions now = {};
    TEXT_SET(now.values[KERNEL], report->environment.kernel);
    TEXT_SET(now.values[DRIVER], report->environment.driver);
    TEXT_SET(now.values[RUNTIME], report->environment.runtime_version);
    const int ends[] = {transfer->src, transfer->dst};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (machine_is_gpu(&report->machine, ends[i]) &&
            route_crosses_slot(&report->machine, transfer, ends[i]))
            TEXT_APPEND(now.values[STATE], "%s%s", now.values[STATE][0] ? " and " : "",
                        pcie_label(report->machine.devices[ends[i]].pci.link).text);
    return now;
}

static void report_regression(Report *report, const Result *result, const Series *series,
                              const Conditions *now)
{
    const Transfer *transfer = &result->transfer;
    Finding *finding = report_add_finding(
        report, FINDING_REGRESSION, series->low > 1 || result->remeasured ? SEVERITY_WARN : SEVERITY_INFO,
        "%s, %s by the %s engine: %.1f GB/s, %.0f%% below its own past of %.1f.",
        transfer_label(&report->machine, transfer).text, traffic_names[result->pattern],
        engine_names[transfer->engine], result->peak_gb_s,
        100 - 100 * result->peak_gb_s / series->baseline_gb_s, series->baseline_gb_s);
    int changes = 0;
    for (int i = 0; i < CONDITION_COUNT; i++) {
        const char *was = series->when_sound.values[i];
        if (strcmp(was, now->values[i]) != 0)
            TEXT_APPEND(finding->message, "%s %s from %s to %s",
                        changes++ ? ";" : " Changed since:", condition_names[i], was[0] ? was : "unknown",
                        now->values[i][0] ? now->values[i] : "unknown");
    }
    TEXT_APPEND(finding->message, changes ? "." : " The kernel, driver, runtime and link are as they were.");
    finding_add_device(finding, transfer->src);
    finding_add_device(finding, transfer->dst);
    const char *bdf = report->machine.devices[transfer->src].bdf;
    bdf = bdf[0] ? bdf : report->machine.devices[transfer->dst].bdf;
    TEXT_FORMAT(finding->remedy, "%s To accept the new rate: rocm-bw history --forget %s",
                changes ? "Undo the change, to see whether it is the cause."
                        : "Check cooling, power limits and firmware settings.",
                bdf[0] ? bdf : "all");
}

/* Something was found on this very path, though its rate may look well. */
static bool is_suspect(const Report *report, const Transfer *transfer)
{
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++) {
        bool about_it = finding->severity >= SEVERITY_WARN && finding->device_count > 0 &&
                        finding->kind != FINDING_REGRESSION;
        for (int i = 0; about_it && i < finding->device_count; i++)
            about_it = transfer_uses(transfer, finding->devices[i]);
        if (about_it)
            return true;
    }
    return false;
}

static void add_to_day(Database *database, const Series *series, int64_t now, bool fault, double gb_s)
{
    int64_t day = now / SECONDS_PER_DAY;
    int64_t is_new =
        DATABASE_RUN(database, "INSERT OR IGNORE INTO days (link, day) VALUES (?, ?)", "ii", series->id, day);
    DATABASE_RUN(database,
                 "UPDATE days SET last = ?3, samples = samples + 1, faults = faults + ?4,"
                 " rates = rates + (?5 IS NOT NULL), total = total + coalesce(?5, 0),"
                 " least = coalesce(min(least, ?5), least, ?5), most = coalesce(max(most, ?5), most, ?5)"
                 " WHERE link = ?1 AND day = ?2",
                 "iiiid", series->id, day, series->samples, (int64_t)fault, gb_s);
    if (is_new > 0)
        DATABASE_RUN(database,
                     "DELETE FROM days WHERE link = ?1 AND day IN"
                     " (SELECT day FROM days WHERE link = ?1 ORDER BY last DESC LIMIT -1 OFFSET ?2)",
                     "ii", series->id, (int64_t)SERIES_DAYS_KEPT);
}

/* The lower median, so that one lucky sample of two is not the mark. */
static void raise_baseline(Database *database, Series *series)
{
    double peaks[WINDOW];
    int count = 0;
    sqlite3_stmt *query = database_query(
        database,
        "SELECT peak FROM (SELECT peak FROM samples WHERE link = ? AND sound ORDER BY number DESC LIMIT ?)"
        " ORDER BY peak",
        "ii", series->id, (int64_t)MIN(series->sound, WINDOW));
    while (database_next(database, query))
        peaks[count++] = column_double(query, 0);
    double median = count ? peaks[(count - 1) / 2] : NAN;
    series->baseline_gb_s = series->sound <= WINDOW ? median : fmax(series->baseline_gb_s, median);
}

void series_add(Database *database, int64_t probe, int64_t now, Report *report, Result *result)
{
    if (!is_followed(result))
        return;
    const Transfer *transfer = &result->transfer;
    Series series = find_series(database, &report->machine, result);
    if (!series.id)
        return;
    Conditions conditions = conditions_of(report, transfer);
    bool trusted = result->status == STATUS_OK && !transfer->caveats;
    bool low =
        trusted && result->peak_gb_s < series.baseline_gb_s * (1 - digest_noise(&report->machine, result));
    bool fault = result_failed(result) || result->verdict >= VERDICT_WARN || low;
    bool sound = trusted && !fault && !is_suspect(report, transfer);
    series.samples++;
    series.sound += sound;
    series.low = low ? series.low + 1 : trusted ? 0 : series.low;
    if (low)
        report_regression(report, result, &series, &conditions);

    DATABASE_RUN(database, "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "iiiitiidd", series.id,
                 series.samples, probe, now, status_names[result->status], (int64_t)sound, (int64_t)fault,
                 result->peak_gb_s, result->mean_gb_s);
    DATABASE_RUN(database, "DELETE FROM samples WHERE link = ? AND number <= ?", "ii", series.id,
                 series.samples - SERIES_SAMPLES_KEPT);
    add_to_day(database, &series, now, fault, result->peak_gb_s);
    if (sound) {
        raise_baseline(database, &series);
        series.when_sound = conditions;
    }
    const Conditions *kept = &series.when_sound;
    DATABASE_RUN(database,
                 "UPDATE links SET (samples, sound, low, baseline, kernel, driver, runtime, state)"
                 " = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
                 "iiidtttti", series.samples, series.sound, series.low, series.baseline_gb_s,
                 kept->values[KERNEL], kept->values[DRIVER], kept->values[RUNTIME], kept->values[STATE],
                 series.id);
    result->baseline_gb_s = series.baseline_gb_s;
}

int series_forget_baselines(Database *database, const char *bdf)
{
    return (int)DATABASE_RUN(database,
                             "UPDATE links SET (sound, low, baseline) = (0, 0, NULL)"
                             " WHERE ?1 IS NULL OR instr(src, ?1) = 1 OR instr(dst, ?1) = 1",
                             "t", bdf);
}
