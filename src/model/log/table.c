/* A log's tables: one pair of devices, and a row for each size. */
#include "base/clock.h"
#include "model/log/state.h"

#include <math.h>
#include <string.h>

enum { MEAN_US, MEAN_GB_S, MIN_US, PEAK_GB_S, FIGURE_COUNT };

typedef struct Table {
    Op op;
    int ends[2];
    bool two_way;
    bool way_is_told; /* the oldest versions do not say one way or two */
    int rows;
} Table;

bool table_begins(const Line *line)
{
    const char *rest = line_after(line, "Benchmark Result");
    return rest && rest[0] == '=';
}

/* The banner counts memory pools. Since ROCm 5.7 a GPU may have two, which only a listing can tell. */
static int device_of_pool(const Log *log, int pool)
{
    if (!(log->content & CONTENT_LISTING))
        return pool;
    for (int device = 0; pool >= 0 && device < log->report->machine.device_count; device++) {
        pool -= MAX(log->pools[device], log->ours);
        if (pool < 0)
            return device;
    }
    return UNKNOWN;
}

static bool read_banner(Log *log, Table *table)
{
    static Names labels = {"Src Device Id:", "Dst Device Id:"};
    Line *line = &log->line;
    table->op = line_after(line, "Write Benchmark")  ? OP_FILL
                : line_after(line, "Read Benchmark") ? OP_READ
                                                     : OP_COPY;
    table->two_way = line_after(line, "Bidirectional");
    table->way_is_told = table->op != OP_COPY || line_after(line, "directional");
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *id = nullptr;
        while (!id) {
            if (!line_next(line) || log_at_heading(log))
                return log_refuse(log, "the log is cut short: a table has no \"%s\"", labels[i]);
            id = line_after(line, labels[i]);
        }
        bool gpu = line_after(line, "Type: Gpu");
        if (!gpu && !line_after(line, "Type: Cpu"))
            return log_refuse(log, "the log is cut short: expected Cpu or Gpu");
        table->ends[i] = device_of_pool(log, word_index(id));
        if (!devices_set_kind(log, table->ends[i], gpu ? DEVICE_GPU : DEVICE_CPU))
            return false;
    }
    return true;
}

static bool read_row(Log *log, Table *table, int size_position)
{
    const Line *line = &log->line;
    const char *const *words = line->words + size_position + 2;
    if (size_position + 2 + FIGURE_COUNT > line->word_count ||
        (line->unfinished &&
         strlen(strchrnul(words[PEAK_GB_S], '.')) < strlen(strchrnul(words[MIN_US], '.'))))
        return log_refuse(log, "the log is cut short: expected %d figures after the size", FIGURE_COUNT);
    uint64_t bytes = line_size(line, size_position);
    double peak_gb_s = word_number(words[PEAK_GB_S]);
    double min_ns = word_number(words[MIN_US]) * NS_PER_US;
    if (!table->way_is_told && table->ends[0] != table->ends[1])
        table->two_way = peak_gb_s * min_ns > 1.5 * (double)bytes;
    Result *result = log_add_result(log, table->ends[0], table->ends[1], table->two_way, bytes);
    if (!result)
        return false;
    if (log->launch.concurrent) /* each size is a round of all the pairs */
        result->round += table->rows;
    log->rounds = MAX(log->rounds, result->round + 1);
    table->rows++;
    result->transfer.op = table->op;
    if (line_find_word(line, "FAIL") != UNKNOWN || line_find_word(line, "N/A") != UNKNOWN) {
        result_fail(result, line_find_word(line, "FAIL") != UNKNOWN ? STATUS_ERROR : STATUS_SKIPPED,
                    CAUSE_OTHER, "the log has no figure, and does not say why");
        return true;
    }
    /* With one iteration the averages are printed as -nan, and stay unknown. */
    result->mean_ns = word_number(words[MEAN_US]) * NS_PER_US;
    result->mean_gb_s = log_rate(result, word_number(words[MEAN_GB_S]));
    result->min_ns = min_ns;
    result->peak_gb_s = log_rate(result, peak_gb_s);
    return !isnan(peak_gb_s) || log_refuse(log, "cannot read the figure \"%.40s\"", words[PEAK_GB_S]);
}

bool table_read(Log *log, bool *more)
{
    Line *line = &log->line;
    Table table = {};
    if (!read_banner(log, &table))
        return false;
    /* Rows begin where the header's first word does, whatever prefix the lines have. */
    int indent = UNKNOWN;
    while ((*more = line_next(line)) && !log_at_heading(log)) {
        if (indent == UNKNOWN) {
            indent = line_after(line, "Data Size") ? line_find_word(line, "Data") : UNKNOWN;
        } else if (line_size(line, indent)) {
            if (!read_row(log, &table, indent))
                return false;
        } else if (line->word_count > indent &&
                   (line->unfinished || line->word_count >= indent + 2 + FIGURE_COUNT) &&
                   !isnan(word_number(line->words[indent]))) {
            return log_refuse(log, "expected a size such as \"64 MB\"; is the line cut short?");
        } else if (line->word_count > indent) {
            break;
        }
    }
    log->content |= CONTENT_TABLES;
    log->run_is_bare = false;
    return table.rows > 0 || log_refuse(log, "the log is cut short: a table has no rows");
}
