/* The back end under test, and buffers whose right contents the test keeps beside them. */
#pragma once

#include "backends/backend.h"
#include "tests/unit/unit.h"

typedef struct Rig {
    Report report;
    Backend *host;
    Backend *backend; /* under test; it may be `host` */
    int executor;     /* the first GPU; for the host back end, a CPU node */
    int cpu;          /* the node nearest to it */
    uint64_t seed;
} Rig;

extern Rig rig;

/* Fails the test with the error's message. The expression may use `&error`. */
#define SUCCEED(expression)                                                                                  \
    do {                                                                                                     \
        Error error = {""};                                                                                  \
        if (!(expression))                                                                                   \
            fail_msg("%s: %s", #expression, error.message);                                                  \
    } while (0)

bool rig_open(BackendKind kind, Error *error);
void rig_close();

const Device *rig_device(int index);
bool rig_on_gpu();
uint64_t rig_random(uint64_t bound);

/* Allocates as the interface tells its caller to. `user` and `other_user` may be the same, or the owner. */
Buffer rig_allocate(int device, Pool pool, uint64_t bytes, int user, int other_user);
void rig_release(Buffer *buffer);

/* One row of `bytes` from the start of one buffer to the start of the other, by the rig's executor. */
Work rig_work(WorkKind kind, KernelId kernel, const Buffer *dst, const Buffer *src, uint64_t bytes);

Support rig_support(const Work *work);

/* Skips the test where this build has no kernels for the executor. */
void rig_need_kernels();

void rig_submit(int lane, const Work *work);
void rig_wait(int lane, double *stamps_ns);
void rig_run(const Work *work);

/* A buffer, and in `model` what it ought to hold. */
typedef struct Area {
    Buffer buffer;
    uint8_t *model;
} Area;

/* Both start with the same random bytes. */
Area area_create(int device, Pool pool, uint64_t bytes, int user);
Area area_on_host(uint64_t bytes);
Area area_on_executor(uint64_t bytes);
void area_destroy(Area *area);

/* Writes the model to the buffer. */
void area_store(const Area *area);

/* Reads the buffer into the model. */
void area_load(const Area *area);

/* Every byte of the buffer equals the model's, so a stray write fails too. */
void area_verify(const Area *area);

/* Each runs one group, and returns how many of its tests failed. */
int test_machine();
int test_kernels();
int test_copies();
int test_lanes();

/* The back end cannot be closed after this one. */
int test_deadline();
