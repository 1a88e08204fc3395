/* A report as CSV (RFC 4180, with plain line feeds). Unknown is an empty field. */
#include "display/escape.h"
#include "display/view.h"
#include "display/writers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fields of a result's JSON form, under the same names. */
static Names result_columns = {
    "test",      "op",          "pattern", "src",        "dst",    "bytes",     "engine",
    "by",        "memory",      "shape",   "clock",      "round",  "status",    "peak_gb_s",
    "mean_gb_s", "min_ns",      "mean_ns", "latency_ns", "p99_ns", "samples",   "spread",
    "overlap",   "round_gb_s",  "repeats", "await_each", "width",  "src_pitch", "dst_pitch",
    "depth",     "value_bytes", "caveats", "note",       nullptr,
};

static void put_text(FILE *out, const char *text)
{
    char *safe = escape_controls(text);
    /* A spreadsheet would run such a field as a formula, unless an apostrophe leads it. */
    bool formula = strspn(safe + strspn(safe, " "), "=+-@") > 0 && strcmp(safe, "-") != 0;
    /* Where the decimal mark is a comma, a spreadsheet splits at semicolons. */
    bool quoted = formula || strpbrk(safe, ",;\"");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
    free(safe);
}

static void put_value(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        put_text(out, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(out, "%lld", (long long)json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out, "%.9g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i > 0 ? " " : "", out);
        put_text(out, json_string_value(json_array_get(value, i)));
    }
}

static void put_result(FILE *out, const Machine *machine, const Result *result)
{
    json_t *json = record_to_json(&result_record, result);
    for (const char *const *column = result_columns; *column; column++) {
        put_value(out, json_object_get(json, *column));
        fputc(',', out);
    }
    json_decref(json);
    const Device *src = &machine->devices[result->transfer.src];
    const Device *dst = &machine->devices[result->transfer.dst];
    const char *identity[] = {src->name, src->bdf, dst->name, dst->bdf};
    for (size_t i = 0; i < COUNT_OF(identity); i++) {
        put_text(out, identity[i]);
        fputc(',', out);
    }
    /* Columns are only ever added at the end, since scripts count them. */
    fprintf(out, "%llu\n", (unsigned long long)result->transfer.offset);
}

static void put_tables(FILE *out, const Document *document)
{
    const char *separator = "";
    for (int i = 0; i < document->block_count; i++) {
        const Block *block = document->blocks[i];
        if (block->kind != BLOCK_TABLE && block->kind != BLOCK_MATRIX)
            continue;
        fputs(separator, out);
        separator = "\n";
        for (int k = 0; k < block->cell_count; k++) {
            const Cell *cell = &block->cells[k];
            if (!isnan(cell->number))
                fprintf(out, "%.15g", cell->number);
            else if (k == 0 && block->kind == BLOCK_MATRIX)
                put_text(out, block->title);
            else if (strcmp(cell->text, "N/A") != 0)
                put_text(out, cell->text);
            fputc((k + 1) % block->column_count ? ',' : '\n', out);
        }
    }
}

void write_csv(FILE *out, const Page *page)
{
    const Report *report = page->report;
    if ((report->result_count == 0 && !report->obstacle[0]) || view_for(report)->csv_tables) {
        put_tables(out, &page->document);
        return;
    }
    for (const char *const *column = result_columns; *column; column++)
        fprintf(out, "%s,", *column);
    fputs("src_name,src_bdf,dst_name,dst_bdf,offset\n", out);
    for (int i = 0; i < report->result_count; i++)
        put_result(out, &report->machine, &report->results[i]);
}
