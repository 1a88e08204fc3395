#include "judge/compare/fleet.h"

#include <stdlib.h>
#include <string.h>

/* Hosts of one kind have a GPU of one model in each position, whatever its address or serial number. */
static uint64_t *find_places(const Machine *machine)
{
    uint64_t *places = allocate((size_t)machine->device_count, sizeof *places);
    int cpus = machine_count(machine, DEVICE_CPU);
    for (const Device *device = machine->devices; device < machine->devices + machine->device_count;
         device++) {
        int position = device->kind == DEVICE_CPU ? device->index : device->index - cpus;
        position = device->physical_index == UNKNOWN ? position : device->physical_index;
        uint64_t place = key_add(key_add(1, device->kind), (uint64_t)position);
        bool model_matters = device->kind == DEVICE_GPU || cpus == machine->device_count;
        places[device->index] = key_add_text(place, model_matters ? device->name : "") | 1;
    }
    return places;
}

/* A product's name may be as vague as "AMD Radeon Graphics". The GPUs' order and number do not count. */
static uint64_t find_breed(const Report *report)
{
    const Machine *machine = &report->machine;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        if (gpu->kind != DEVICE_GPU)
            continue;
        uint64_t model = key_add_text((uint64_t)gpu->device_id, gpu->gfx);
        least = MIN(least, model);
        most = MAX(most, model);
    }
    uint64_t breed = key_add_text(key_add(key_add(1, least), most), fact_of_machine(report, FACT_MODE).text);
    return report->environment.log_version[0] ? 0 : breed | 1;
}

static Finding *keep_own(const Report *report)
{
    const Finding *failure = own_failure(report);
    if (!failure && !report->obstacle[0] && !report->cut_short)
        return nullptr;
    Finding *own = allocate(1, sizeof *own);
    own->kind = FINDING_OUTLIER;
    own->severity = failure ? SEVERITY_FAIL : SEVERITY_WARN;
    if (!failure) {
        TEXT_FORMAT(own->message, "its run %s%s", report->obstacle[0] ? "could not test: " : "was cut short.",
                    report->obstacle);
        return own;
    }
    TEXT_FORMAT(own->message, "its own run found %s: %s", finding_kind_names[failure->kind],
                failure->message);
    TEXT_SET(own->remedy, failure->remedy);
    for (int i = 0; i < failure->device_count; i++)
        finding_add_device(own, failure->devices[i]);
    return own;
}

Member member_make(const Report *report, const char *file)
{
    uint64_t *places = find_places(&report->machine);
    Member member = {.source = source_of(report, file),
                     .digest = digest_make(report, places, true),
                     .breed = find_breed(report),
                     .own = keep_own(report)};
    free(places);
    member.source.figures = member.digest.figure_count;
    if (!member.source.host[0]) /* a log does not name its host, so its file has to */
        TEXT_FORMAT(member.source.host, "%.*s", (int)strcspn(basename(file), "."), basename(file));
    for (Fact fact = 0; fact < FACT_ADDRESS; fact++)
        member.facts[fact] = text_copy(fact_of_machine(report, fact).text);
    member.family = key_add_text(key_add_text(1, member.facts[FACT_MODEL]), member.facts[FACT_PARTITIONS]);
    return member;
}

void member_free(Member *member)
{
    digest_free(&member->digest);
    for (Fact fact = 0; fact < FACT_ADDRESS; fact++)
        free(member->facts[fact]);
    if (member->own)
        free(member->own->devices);
    free(member->own);
}
