#include "daemon/sentry.h"

#include "base/clock.h"

#include <signal.h>

/* NVML starts every GPU in turn where none is kept awake. Later it waits while anyone makes a context. */
#define FIRST_ANSWER_NS (60 * NS_PER_S)
#define ANSWER_NS (2 * NS_PER_S)

#define EXIT_NS NS_PER_S
#define TICK_MS 10

static bool fail(Sentry *sentry, const char *why)
{
    sentry->failed = true;
    return error_set(&sentry->error, "%s", why);
}

static bool take_answer(Sentry *sentry, json_t *answer)
{
    const char *refusal = json_string_value(json_object_get(answer, "error"));
    NvmlSurvey survey;
    if (refusal)
        fail(sentry, refusal);
    else if (!record_from_json(&nvml_survey_record, json_object_get(answer, "survey"), &survey,
                               &sentry->error))
        sentry->failed = true;
    json_decref(answer);
    if (sentry->failed)
        return false;
    record_free(&nvml_survey_record, &sentry->survey);
    sentry->survey = survey;
    sentry->asking = false;
    sentry->answers++;
    return true;
}

static void put_question(Sentry *sentry)
{
    if (sentry->asking)
        return;
    sentry->asking = true;
    sentry->asked_ns = clock_deadline_ns();
    channel_send(&sentry->child.channel, json_pack("{sb}", "survey", true));
}

static bool await_answer(Sentry *sentry, int timeout_ms)
{
    if (sentry->failed)
        return false;
    put_question(sentry);
    json_t *answer = nullptr;
    Receipt receipt = channel_receive(&sentry->child.channel, timeout_ms, &answer);
    if (receipt == RECEIPT_MESSAGE)
        return take_answer(sentry, answer);
    if (receipt == RECEIPT_ENDED)
        return fail(sentry, "the process that asks NVML died");
    return clock_deadline_ns() - sentry->asked_ns < (sentry->answers ? ANSWER_NS : FIRST_ANSWER_NS) ||
           fail(sentry, "NVML does not answer");
}

bool sentry_ask(Sentry *sentry, const Watcher *watcher)
{
    if (!sentry->child.pid)
        sentry->failed = !child_start(&sentry->child, &sentry->error);
    for (int wanted = sentry->answers + sentry->asking + 1; sentry->answers < wanted;)
        if (!await_answer(sentry, TICK_MS) ||
            (!watcher->tick(watcher->context) && !fail(sentry, "interrupted")))
            return false;
    return true;
}

bool sentry_poll(Sentry *sentry)
{
    if (!await_answer(sentry, 0))
        return false;
    put_question(sentry);
    return true;
}

void sentry_close(Sentry *sentry)
{
    if (!sentry->child.pid)
        return;
    kill(sentry->child.pid, SIGKILL);
    for (int64_t until_ns = clock_deadline_ns() + EXIT_NS;
         !child_has_exited(&sentry->child) && clock_deadline_ns() < until_ns;)
        clock_sleep_ns(NS_PER_MS);
    child_forget(&sentry->child);
    sentry->asking = false;
    sentry->answers = 0;
}
