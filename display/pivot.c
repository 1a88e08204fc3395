#include "display/pivot.h"

#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    Place place;
    const Result *result;
    bool shown;
} Entry;

static int find_label(const Label *labels, int count, const Label *label)
{
    for (int i = count - 1; i >= 0; i--)
        if (labels[i].rank == label->rank && strcmp(labels[i].name.text, label->name.text) == 0)
            return i;
    return UNKNOWN;
}

static void add_label(Label **labels, int *count, const Label *label)
{
    if (find_label(*labels, *count, label) != UNKNOWN)
        return;
    *APPEND(*labels, *count) = *label;
    for (int i = *count - 1; i > 0 && (*labels)[i - 1].rank > label->rank; i--)
        SWAP((*labels)[i - 1], (*labels)[i]);
}

static bool belongs(const Entry *entry, const Pivot *pivot)
{
    return !entry->shown && strcmp(entry->place.table, pivot->title) == 0;
}

/* The table of the first of these entries. */
static Pivot gather(Entry *first, const Entry *end)
{
    Pivot pivot = {.title = first->place.table};
    for (const Entry *entry = first; entry < end; entry++)
        if (belongs(entry, &pivot)) {
            add_label(&pivot.rows, &pivot.row_count, &entry->place.row);
            add_label(&pivot.columns, &pivot.column_count, &entry->place.column);
        }
    pivot.cells =
        (const Result **)allocate((size_t)pivot.row_count * (size_t)pivot.column_count, sizeof(Result *));
    for (Entry *entry = first; entry < end; entry++) {
        if (!belongs(entry, &pivot))
            continue;
        int row = find_label(pivot.rows, pivot.row_count, &entry->place.row);
        int column = find_label(pivot.columns, pivot.column_count, &entry->place.column);
        const Result **cell = &pivot.cells[(size_t)row * (size_t)pivot.column_count + (size_t)column];
        /* Two sizes may be rounded to one. A failure is never the one that is hidden. */
        if (!*cell || result_failed(entry->result))
            *cell = entry->result;
        entry->shown = true;
    }
    return pivot;
}

void pivot_each(Page *page, Placer *placer, void (*show)(Page *page, const Pivot *pivot))
{
    const Report *report = page->report;
    Entry *entries = allocate((size_t)report->result_count, sizeof(Entry));
    const Entry *end = entries + report->result_count;
    for (int i = 0; i < report->result_count; i++) {
        entries[i].result = &report->results[i];
        placer(&report->machine, entries[i].result, &entries[i].place);
    }
    for (Entry *entry = entries; entry < end; entry++) {
        if (entry->shown || !entry->place.table[0])
            continue;
        Pivot pivot = gather(entry, end);
        show(page, &pivot);
        free(pivot.rows);
        free(pivot.columns);
        free((void *)pivot.cells);
    }
    free(entries);
}

const Result *pivot_cell(const Pivot *pivot, int row, int column)
{
    return pivot->cells[(size_t)row * (size_t)pivot->column_count + (size_t)column];
}

Block *pivot_table(Page *page, const Pivot *pivot, const char *corner, const char *const *more)
{
    Block *table = document_table(&page->document, pivot->title, (Names){corner, nullptr});
    for (int i = 0; i < pivot->column_count; i++)
        block_add(table, STYLE_STRONG, "%s", pivot->columns[i].name.text);
    for (; more && *more; more++)
        block_add(table, STYLE_STRONG, "%s", *more);
    table->column_count = table->cell_count;
    return table;
}
