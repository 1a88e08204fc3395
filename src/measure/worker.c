#include "measure/worker.h"

#include "measure/channel.h"
#include "measure/scheduler.h"
#include "measure/supervisor.h"
#include "system/nvml.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* What is asked for beyond the need, so that most calls need no message. */
#define SLACK_NS NS_PER_S

typedef struct Worker {
    Channel channel;
    pthread_mutex_t sending;
    int64_t allowed_until_ns;
    Report report;
    Dispatcher dispatcher;
    Scheduler scheduler;
} Worker;

bool worker_is_wanted(int argc, char **argv)
{
    return argc == 2 && strcmp(argv[1], WORKER_FLAG) == 0;
}

static bool tell(Worker *worker, json_t *message)
{
    pthread_mutex_lock(&worker->sending);
    bool sent = channel_send(&worker->channel, message);
    pthread_mutex_unlock(&worker->sending);
    return sent;
}

static void raise_alarm(void *context, Outcome outcome, const char *why)
{
    tell(context, json_pack("{ss si}", "alarm", why, "outcome", (int)outcome));
}

static void announce(void *context, int64_t allowed_ns)
{
    Worker *worker = context;
    int64_t until_ns = clock_deadline_ns() + allowed_ns;
    if (until_ns <= worker->allowed_until_ns)
        return;
    worker->allowed_until_ns = until_ns + SLACK_NS;
    tell(worker, json_pack("{sI}", "allow_ns", (json_int_t)allowed_ns + SLACK_NS));
}

static bool open_backends(Worker *worker, const json_t *request)
{
    Report *report = &worker->report;
    Dispatcher *dispatcher = &worker->dispatcher;
    BackendOptions options = {.lanes_per_gpu = (int)json_integer_value(json_object_get(request, "lanes"))};
    BackendKind kind = names_find(backend_kind_names, json_string_value(json_object_get(request, "open")));
    report_init(report);
    *dispatcher = (Dispatcher){.machine = &report->machine, .announce = announce, .context = worker};

    Error error;
    if (kind != BACKEND_HOST)
        dispatcher->gpu = (kind == BACKEND_HSA ? hsa_open : cuda_open)(&options, report, &error);
    if (kind == BACKEND_HOST || dispatcher->gpu)
        dispatcher->host = host_open(&options, report, &error);
    if (dispatcher->gpu && dispatcher->host) {
        dispatcher->gpu->alarm_context = worker;
        dispatcher->gpu->alarm = raise_alarm;
    }
    report->environment.backend = kind;
    if (dispatcher->host)
        scheduler_init(&worker->scheduler, dispatcher);
    else
        record_free(&machine_record, &report->machine);
    return tell(worker, json_pack("{so ss?}", "report", report_to_json(report), "error",
                                  dispatcher->host ? nullptr : error.message)) &&
           dispatcher->host;
}

static bool expect(Worker *worker, const json_t *json)
{
    Plan plan;
    Error error;
    if (!record_from_json(&plan_record, json, &plan, &error))
        return false;
    arena_expect(&worker->scheduler.arena, &plan);
    plan_free(&plan);
    return true;
}

static bool run(Worker *worker, const json_t *json)
{
    Round round;
    Error error;
    if (!record_from_json(&round_record, json, &round, &error))
        return false;
    Result *results = allocate((size_t)round.transfer_count, sizeof(Result));
    scheduler_run(&worker->scheduler, &round, results);
    json_t *list = json_array();
    for (int i = 0; i < round.transfer_count; i++)
        json_array_append_new(list, record_to_json(&result_record, &results[i]));
    free(results);
    record_free(&round_record, &round);
    bool broken = dispatcher_failed(&worker->dispatcher);
    return tell(worker, json_pack("{so sb}", "results", list, "broken", broken)) && !broken;
}

static bool survey_nvidia(Worker *worker)
{
    NvmlSurvey survey;
    Error error;
    bool read = nvml_survey(&survey, &error);
    json_t *json = record_to_json(&nvml_survey_record, &survey);
    record_free(&nvml_survey_record, &survey);
    return tell(worker, json_pack("{so ss?}", "survey", json, "error", read ? nullptr : error.message));
}

static bool obey(Worker *worker, const json_t *request)
{
    worker->allowed_until_ns = 0;
    if (json_object_get(request, "survey"))
        return survey_nvidia(worker);
    if (!worker->dispatcher.host)
        return json_object_get(request, "open") && open_backends(worker, request);
    if (json_object_get(request, "expect"))
        return expect(worker, json_object_get(request, "expect"));
    return run(worker, json_object_get(request, "run"));
}

int worker_main()
{
    /* If the supervisor died before this call, the stream is closed, which ends us too. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "rocm-bw");
    Worker worker = {.channel = {.fd = STDIN_FILENO}, .sending = PTHREAD_MUTEX_INITIALIZER};
    for (bool going = true; going;) {
        json_t *request = nullptr;
        Receipt receipt = channel_receive(&worker.channel, -1, &request);
        going = receipt == RECEIPT_NOTHING_YET || (receipt == RECEIPT_MESSAGE && obey(&worker, request));
        json_decref(request);
    }
    /* No runtime is shut down: after a hang it must not be, and otherwise the kernel does it sooner. */
    _exit(EXIT_SUCCESS);
}
