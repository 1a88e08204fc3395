#include "display/metric.h"

#include "display/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "rocm_bw_"

void labels_add(Labels *labels, const char *name, const char *value)
{
    char *safe = escape_controls(value);
    if (safe[0] &&
        labels->length + strlen(name) + 2 * strlen(safe) + sizeof ",=\"\"" <= sizeof labels->text) {
        char *end = stpcpy(labels->text + labels->length, labels->length ? "," : "");
        end = stpcpy(stpcpy(end, name), "=\"");
        for (const char *at = safe; *at; at++) {
            if (*at == '"' || *at == '\\')
                *end++ = '\\';
            *end++ = *at;
        }
        labels->length = (size_t)(stpcpy(end, "\"") - labels->text);
    }
    free(safe);
}

Labels labels_of(const char *name, const char *value)
{
    Labels labels = {};
    labels_add(&labels, name, value);
    return labels;
}

Metric metric_make(FILE *out, const char *name, const char *help)
{
    return (Metric){.out = out, .name = name, .help = help};
}

void metric_put(Metric *metric, const Labels *labels, double value)
{
    if (!isfinite(value))
        return;
    if (!metric->begun)
        fprintf(metric->out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", metric->name, metric->help,
                metric->name, strstr(metric->name, "_total") ? "counter" : "gauge");
    metric->begun = true;
    if (labels && labels->length)
        fprintf(metric->out, PREFIX "%s{%s} %.12g\n", metric->name, labels->text, value);
    else
        fprintf(metric->out, PREFIX "%s %.12g\n", metric->name, value);
}

void metric_single(FILE *out, const char *name, const char *help, double value)
{
    Metric metric = metric_make(out, name, help);
    metric_put(&metric, nullptr, value);
}
