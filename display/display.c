#include "display/display.h"

#include "display/view.h"
#include "display/writers.h"

Names format_names = {
    [FORMAT_TEXT] = "text",
    [FORMAT_JSON] = "json",
    [FORMAT_CSV] = "csv",
    [FORMAT_MARKDOWN] = "markdown",
    [FORMAT_HTML] = "html",
    [FORMAT_PROMETHEUS] = "prometheus",
    nullptr,
};

static void write_json(FILE *out, const Page *page)
{
    json_t *json = report_to_json(page->report);
    json_dumpf(json, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(json);
}

static const struct {
    void (*write)(FILE *out, const Page *page);
    bool needs_document;
} formats[] = {
    [FORMAT_TEXT] = {write_text, true}, [FORMAT_JSON] = {write_json, false},
    [FORMAT_CSV] = {write_csv, true},   [FORMAT_MARKDOWN] = {write_markdown, true},
    [FORMAT_HTML] = {write_html, true}, [FORMAT_PROMETHEUS] = {write_prometheus, false},
};

void display_report(FILE *out, const Report *report, const ViewOptions *options)
{
    Page page = {.report = report, .options = options};
    if (formats[options->format].needs_document)
        view_fill(&page);
    formats[options->format].write(out, &page);
    document_free(&page.document);
}

bool display_shows_findings(const Report *report, const ViewOptions *options)
{
    return options->format == FORMAT_TEXT && (options->terminal || view_for(report)->lists_findings);
}
