#include "display/escape.h"
#include "display/html/html.h"

#include <math.h>
#include <stdlib.h>

void html_text(FILE *out, const char *format, ...)
{
    char text[CELL_TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    char *safe = escape_controls(text);
    for (const char *at = safe; *at; at++) {
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                             : *at == '"' ? "&quot;"
                                          : nullptr;
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(safe);
}

const char *html_style_class(Style style)
{
    static Names classes = {[STYLE_PLAIN] = "",    [STYLE_STRONG] = "strong", [STYLE_FAINT] = "faint",
                            [STYLE_GOOD] = "pass", [STYLE_WARN] = "warn",     [STYLE_BAD] = "fail"};
    return classes[style];
}

const char *html_verdict_class(ResultVerdict verdict)
{
    return verdict == VERDICT_NONE ? "" : verdict_names[verdict];
}

const char *html_verdict_mark(ResultVerdict verdict)
{
    return verdict == VERDICT_FAIL ? "✗ " : verdict == VERDICT_WARN ? "! " : "";
}

ResultVerdict html_verdict_of(const Result *result)
{
    return !result ? VERDICT_NONE : result_failed(result) ? VERDICT_FAIL : result->verdict;
}

Phrase html_outcome(const Result *result)
{
    Phrase outcome;
    double wanted_gb_s = fmax(result->expected_gb_s, result->baseline_gb_s);
    if (result->status != STATUS_OK)
        TEXT_SET(outcome.text, status_names[result->status]);
    else if (isnan(result->peak_gb_s))
        TEXT_FORMAT(outcome.text, "%.0f ns", result->latency_ns);
    else if (result->verdict > VERDICT_PASS && result->peak_gb_s < wanted_gb_s)
        TEXT_FORMAT(outcome.text, "%.1f of %.1f GB/s", result->peak_gb_s, wanted_gb_s);
    else
        TEXT_FORMAT(outcome.text, "%.*f GB/s", result->peak_gb_s < 1 ? 3 : 1, result->peak_gb_s);
    return outcome;
}
