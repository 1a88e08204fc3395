/*
 * Runs the queues. Work begins when the program waits for it, on the waiting thread: so what it submitted
 * together starts together, however the host schedules its threads, and no thread has to be woken. A
 * background thread serves the waits that cannot be seen.
 */
#pragma once

#include "driver/queue.h"

/* Set in the offset of a page of doorbells, below which the GPU's node stands in bits 32 and up. */
constexpr uint64_t OFFSET_OF_DOORBELLS = UINT64_C(1) << 48;

/* These need the driver's lock. The ioctls return 0 or an errno. */
int engine_create_queue(struct kfd_ioctl_create_queue_args *args);
int engine_destroy_queue(uint32_t id);
void engine_adopt_doorbells(uint64_t offset, void *page, uint64_t bytes);
void engine_forget_doorbells(uint64_t address);
Queue *const *engine_queues(int *count);

/* The queue that has this doorbell, or nullptr. */
const Queue *engine_queue_of_doorbell(const volatile void *doorbell);

/* These take the lock themselves. */
typedef bool EngineGoal(const void *context);

/* Runs until the goal is met, or nothing more can happen. */
void engine_run(EngineGoal *goal, const void *context);

/* The program is still submitting, so the background thread should keep out. */
void engine_hold_back();

/* Around a call in which ROCr waits by spinning: the background thread then runs without a pause. */
void engine_begin_hurry();
void engine_end_hurry();
