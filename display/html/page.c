/* The HTML report as a whole: the verdict, the diagram, then the view's blocks. */
#include "display/html/html.h"
#include "display/parts.h"
#include "display/view.h"
#include "display/writers.h"

#include <stdlib.h>

#define FINDINGS_IN_VERDICT 3
#define LIST_ITEMS_SHOWN 200

/* A page stays under 2 MB. Each sort of block has its own room, so healthy tables hide no fault. */
typedef enum Sort { SORT_WORDS, SORT_CALM, SORT_TROUBLED, SORT_COUNT } Sort;
static const size_t room_bytes[SORT_COUNT] = {250 * KIB, 950 * KIB, 450 * KIB};

static void put_element(FILE *out, const char *tag, const Cell *cell)
{
    fprintf(out, cell->style == STYLE_PLAIN ? "<%s%s>" : "<%s class=%s>", tag, html_style_class(cell->style));
    html_text(out, "%s", cell->text);
    fprintf(out, "</%s>\n", tag);
}

static void put_cells(FILE *out, const Block *block, const char *outer, const char *class, const char *inner)
{
    fprintf(out, "<%s class=\"%s\">", outer, class);
    int shown = block->kind == BLOCK_LIST ? MIN(block->cell_count, LIST_ITEMS_SHOWN) : block->cell_count;
    for (int i = 0; i < shown; i++)
        put_element(out, inner, &block->cells[i]);
    if (shown < block->cell_count)
        fprintf(out, "<li>and %d more</li>", block->cell_count - shown);
    fprintf(out, "</%s>\n", outer);
}

static void put_block(FILE *out, const Page *page, const Block *block)
{
    if (block->title[0])
        put_element(out, block->kind == BLOCK_HEADING ? "h2" : "h3", &(Cell){.text = block->title});
    if (block->cell_count == 0)
        return;
    Style lead = block->cells[0].style;
    switch (block->kind) {
    case BLOCK_HEADING:
        break;
    case BLOCK_PARAGRAPH:
        put_cells(out, block, "div",
                  lead == STYLE_BAD    ? "card fail"
                  : lead == STYLE_WARN ? "card warn"
                                       : "prose",
                  "p");
        break;
    case BLOCK_LIST:
        put_cells(out, block, "ul", "", "li");
        break;
    case BLOCK_LINES:
        put_cells(out, block, "pre", "", "span");
        break;
    case BLOCK_TABLE:
    case BLOCK_MATRIX:
        fputs("<div class=beside>", out);
        html_chart(out, page, block);
        html_grid(out, page, block);
        fputs("</div>\n", out);
        break;
    }
}

static Sort sort_of(const Block *block)
{
    if (block->kind != BLOCK_TABLE && block->kind != BLOCK_MATRIX)
        return SORT_WORDS;
    for (const Cell *cell = block->cells; cell < block->cells + block->cell_count; cell++)
        if (cell->style == STYLE_BAD || html_verdict_of(cell->result) > VERDICT_PASS)
            return SORT_TROUBLED;
    return SORT_CALM;
}

static void put_blocks(FILE *out, const Page *page)
{
    size_t used[SORT_COUNT] = {};
    int left_out = 0;
    for (int i = 0; i < page->document.block_count; i++) {
        const Block *block = page->document.blocks[i];
        Sort sort = sort_of(block);
        char *text = nullptr;
        size_t size = 0;
        FILE *memory = open_memstream(&text, &size);
        if (!memory)
            abort(); /* as wherever the heap is exhausted */
        put_block(memory, page, block);
        fclose(memory);
        if (used[sort] + size <= room_bytes[sort])
            used[sort] += fwrite(text, 1, size, out);
        else
            left_out++;
        free(text);
    }
    if (left_out > 0)
        fprintf(out,
                "<div class=\"card warn\"><p>%d tables or paragraphs were left out to keep this page small. "
                "The other formats have them all.</p></div>\n",
                left_out);
}

static int count_findings(const Report *report, Severity severity)
{
    int count = 0;
    for (int i = 0; i < report->finding_count; i++)
        count += report->findings[i].severity == severity;
    return count;
}

static void put_gravest_findings(FILE *out, const Report *report, Severity severity)
{
    int shown = 0;
    for (int i = 0; i < report->finding_count && shown < FINDINGS_IN_VERDICT; i++) {
        const Finding *finding = &report->findings[i];
        if (finding->severity != severity)
            continue;
        fprintf(out, "<p><b>%s</b> ", finding_kind_names[finding->kind]);
        html_text(out, "%s", finding->message);
        fputs("</p>\n", out);
        shown++;
    }
    int more = count_findings(report, SEVERITY_FAIL) + count_findings(report, SEVERITY_WARN) - shown;
    if (more > 0)
        fprintf(out, "<p>%d more under Findings, below.</p>\n", more);
}

typedef struct Headline {
    const char *text;
    Style style;
} Headline;

/* It claims no more than was established: some commands judge no rate, and some move no data. */
static Headline headline_of(const Report *report, Severity gravest, Style summary)
{
    bool judged = report->source_count > 0;
    for (int i = 0; i < report->result_count; i++)
        judged |= report->results[i].verdict != VERDICT_NONE;
    if (gravest == SEVERITY_FAIL)
        return (Headline){"✗ A fault was found", STYLE_BAD};
    if (report->obstacle[0] || gravest == SEVERITY_WARN)
        return (Headline){report->obstacle[0] ? "! Could not test" : "! There are warnings", STYLE_WARN};
    if (summary >= STYLE_WARN)
        return (Headline){"! Incomplete", STYLE_WARN};
    if (judged)
        return (Headline){"✓ No fault was found", STYLE_GOOD};
    return (Headline){report->result_count ? "No copy failed; no rate was judged"
                                           : "Nothing is known to be wrong",
                      STYLE_PLAIN};
}

static void put_verdict(FILE *out, const Page *page)
{
    const Report *report = page->report;
    const View *view = view_for(report);
    Page summary = {.report = report, .options = page->options};
    (view->summarise ? view->summarise : part_summary)(&summary);
    const Cell *line = &summary.document.blocks[0]->cells[0];
    const Finding *finding = report_gravest_finding(report);
    Severity gravest = finding ? finding->severity : SEVERITY_INFO;
    Headline headline = headline_of(report, gravest, line->style);
    fprintf(out, "<div id=verdict class=\"card %s\"><h1>%s</h1>\n", html_style_class(headline.style),
            headline.text);
    if (gravest > SEVERITY_INFO)
        put_gravest_findings(out, report, gravest);
    else if (view->summarise || report->result_count > 0 || report->obstacle[0])
        put_element(out, "p", &(Cell){.text = line->text});
    if (headline.style == STYLE_PLAIN)
        fputs("<p>To hold each link to what it should do, run rocm-bw check.</p>\n", out);
    fputs("</div>\n", out);
    document_free(&summary.document);
}

static void put_head(FILE *out, const Report *report)
{
    const char *host = report->machine.hostname;
    fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<title>",
          out);
    html_text(out, "rocm-bw %s%s%s", report->command, host[0] ? " on " : "", host);
    fprintf(out, "</title>\n<style>%s</style></head><body>\n<header><b>", html_style);
    html_text(out, "%s", environment_program(&report->environment).text);
    fputs("</b>", out);
    const char *facts[] = {host, report->time, report->command_line};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        fputs("<span>", out);
        html_text(out, "%s", facts[i]);
        fputs("</span>", out);
    }
    fputs("</header>\n", out);
}

void write_html(FILE *out, const Page *page)
{
    put_head(out, page->report);
    put_verdict(out, page);
    html_diagram(out, page->report);
    put_blocks(out, page);
    fputs("</body></html>\n", out);
}
