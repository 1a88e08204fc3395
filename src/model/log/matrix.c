/* A log's matrices: of links, of rates and of validation. */
#include "model/log/state.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MATRIX_BYTES (64 * MIB)

typedef struct Matrix {
    Log *log;
    bool two_way;
    uint64_t bytes; /* 0 unless the title or the launch line names a size */
    int next_peak;  /* the result that the next average belongs to */
    size_t decimals;
} Matrix;

/* False if the word is not one that such a cell holds, or if the log's error is set. */
typedef bool CellReader(Matrix *matrix, Link *link, const char *word);

static bool is(const char *word, const char *other)
{
    return strcasecmp(word, other) == 0;
}

static bool read_access(Matrix *, Link *link, const char *word)
{
    link->access = is(word, "1");
    return link->access || is(word, "0");
}

static bool read_weight(Matrix *, Link *link, const char *word)
{
    link->weight = word_number(word) < INT_MAX ? (int)word_number(word) : UNKNOWN;
    return link->weight != UNKNOWN || is(word, "N/A");
}

static bool read_type(Matrix *, Link *link, const char *word)
{
    static Names letters = {[LINK_PCIE] = "P", [LINK_XGMI] = "X", [LINK_NVLINK] = "NV", nullptr};
    int type = names_find(letters, word);
    if (type != UNKNOWN)
        link->type = (LinkType)type;
    return type != UNKNOWN || is(word, "N/A");
}

static Result *add_cell(Matrix *matrix, const Link *link)
{
    /* Our own copies within one memory are larger, by how much the log does not say. */
    uint64_t usual = matrix->log->ours && link->src == link->dst ? 0 : MATRIX_BYTES;
    return log_add_result(matrix->log, link->src, link->dst, matrix->two_way,
                          matrix->bytes ? matrix->bytes : usual);
}

/* An empty cell is worth a result only where it shows that two GPUs cannot reach each other. */
static bool read_gap(Matrix *matrix, const Link *link)
{
    const Machine *machine = &matrix->log->report->machine;
    if (!(matrix->log->content & CONTENT_LINKS) || !machine_is_gpu(machine, link->src) ||
        !machine_is_gpu(machine, link->dst) ||
        (link->access && machine_link(machine, link->dst, link->src)->access))
        return true;
    Result *result = add_cell(matrix, link);
    if (result)
        result_fail(result, STATUS_NO_PATH, CAUSE_OTHER, "the log shows no access between them");
    return result;
}

static bool read_peak(Matrix *matrix, Link *link, const char *word)
{
    bool failed = is(word, "FAIL");
    bool gap = is(word, "N/A");
    if (!failed && !gap && isnan(word_number(word)))
        return false;
    if (matrix->two_way && link->src >= link->dst)
        return true;
    if (gap)
        return read_gap(matrix, link);
    Result *result = add_cell(matrix, link);
    if (result && failed)
        result_fail(result, STATUS_ERROR, CAUSE_OTHER, "the log says FAIL, but not why");
    else if (result)
        result->peak_gb_s = log_rate(result, word_number(word));
    return result;
}

static bool read_mean(Matrix *matrix, Link *link, const char *word)
{
    const Report *report = matrix->log->report;
    Result *peak = matrix->next_peak < report->result_count ? &report->results[matrix->next_peak] : nullptr;
    if (peak && peak->transfer.src == link->src && peak->transfer.dst == link->dst &&
        peak->transfer.two_way == matrix->two_way) {
        peak->mean_gb_s = log_rate(peak, word_number(word));
        matrix->next_peak++;
    }
    return is(word, "N/A") || is(word, "FAIL") || !isnan(word_number(word));
}

static bool read_validation(Matrix *matrix, Link *link, const char *word)
{
    if (!is(word, "PASS") && !is(word, "FAIL"))
        return is(word, "N/A") && read_gap(matrix, link);
    Result *result = add_cell(matrix, link);
    if (result && is(word, "FAIL"))
        result_fail(result, STATUS_CORRUPT, CAUSE_OTHER, "the log says that validation failed");
    return result;
}

typedef struct Kind {
    const char *title;
    CellReader *read;
    Content content;
} Kind;

/* Old versions have no "Inter-", and spell "Bdirectional". */
static const Kind kinds[] = {
    {"Device Access", read_access, CONTENT_LINKS},
    {"Device Numa Distance", read_weight, CONTENT_LINKS},
    {"Device Link Type", read_type, CONTENT_LINKS},
    {"Unidirectional copy peak bandwidth", read_peak, CONTENT_ONE_WAY},
    {"Unidirectional copy average bandwidth", read_mean, CONTENT_ONE_WAY},
    {"directional copy peak bandwidth", read_peak, CONTENT_TWO_WAY},
    {"directional copy average bandwidth", read_mean, CONTENT_TWO_WAY},
    {"Data Path Validation", read_validation, CONTENT_VALIDATION},
};

/* A title ends its line, but for units, a legend or a size; prose that quotes one goes on. */
static const Kind *kind_of(const Line *line)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *rest = line_after(line, kinds[i].title);
        if (rest && (!rest[0] || (rest[0] == ':' && kinds[i].read == read_type) || is(rest, "GB/s") ||
                     strncasecmp(rest, "GB/s at ", strlen("GB/s at ")) == 0))
            return &kinds[i];
    }
    return nullptr;
}

bool matrix_begins(const Line *line)
{
    return kind_of(line);
}

/* Gives the number of devices, or 0 with the error set. */
static int read_header(Log *log, const Kind *kind)
{
    Line *line = &log->line;
    Machine *machine = &log->report->machine;
    int corner = UNKNOWN;
    while (corner == UNKNOWN) {
        if (!line_next(line) || log_at_heading(log))
            return log_refuse(log, "the log is cut short: \"%s\" has no matrix", kind->title);
        corner = line_find_word(line, "D/D");
    }
    int side = line->word_count - corner - 1;
    if (side > DEVICES_MAX)
        return log_refuse(log, "%d devices; the limit is %d", side, DEVICES_MAX);
    for (int i = 0; i < side; i++)
        if (word_number(line->words[corner + 1 + i]) != i)
            return log_refuse(log, "expected device %d in the matrix's header", i);
    if (side < MAX(machine->device_count, 1))
        return log_refuse(
            log, "the header has too few devices: it is cut short or wrapped, or is another machine's");
    if (!devices_reach(log, side - 1))
        return 0;
    if (!machine->links)
        machine_init_links(machine);
    return side;
}

static size_t count_decimals(const char *word)
{
    return strlen(strchrnul(word, '.'));
}

/* A row is the last words of its line, so that a prefix from pdsh, a mail or a CI log does no harm. */
static bool read_row(Matrix *matrix, const Kind *kind, int row, int side)
{
    Log *log = matrix->log;
    Line *line = &log->line;
    for (;;) {
        if (!line_next(line) || log_at_heading(log))
            return log_refuse(log, "the log is cut short: the matrix has no row %d", row);
        if (line->word_count > side && word_number(line->words[line->word_count - side - 1]) == row)
            break;
        if (!isnan(word_number(line->words[0])))
            return log_refuse(log, "expected row %d with %d cells; is the line cut short or wrapped?", row,
                              side);
    }
    for (int column = 0; column < side; column++) {
        const char *word = line->words[line->word_count - side + column];
        bool is_figure = !isnan(word_number(word));
        if (line->unfinished && column == side - 1 && is_figure && count_decimals(word) < matrix->decimals)
            return log_refuse(log, "the log is cut short, in the middle of a figure");
        matrix->decimals = is_figure ? count_decimals(word) : matrix->decimals;
        if (!kind->read(matrix, machine_link(&log->report->machine, row, column), word))
            return log->error->message[0] ? false : log_refuse(log, "cannot read the cell \"%.40s\"", word);
    }
    return true;
}

bool matrix_read(Log *log)
{
    const Kind *kind = kind_of(&log->line);
    int at = line_find_word(&log->line, "at");
    uint64_t titled_bytes = at == UNKNOWN ? 0 : line_size(&log->line, at + 1);
    Matrix matrix = {log, .two_way = kind->content == CONTENT_TWO_WAY,
                     .bytes = titled_bytes ? titled_bytes : log->launch.model.bytes,
                     .next_peak = log->last_matrix};
    if (kind->read == read_peak)
        log->last_matrix = log->report->result_count;
    int side = read_header(log, kind);
    for (int row = 0; row < side; row++)
        if (!read_row(&matrix, kind, row, side))
            return false;
    log->content |= kind->content;
    log->run_is_bare &= kind->content == CONTENT_LINKS;
    return side > 0;
}
