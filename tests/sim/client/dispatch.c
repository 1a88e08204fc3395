/* Programs that run the product's kernels on device 2, a gfx90a: properly, and with one mistake each. */
#include "client/client.h"

#include "kernels/embedded.h"
#include "kernels/host.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GPU 2
#define QUEUE_PACKETS 64
#define XNACK_OFF 0x200
#define SMALL_BYTES 4096

extern const Embedded amd_code_objects[];

typedef enum Mistake {
    MISTAKE_NONE,
    MISTAKE_NO_HANDLER,
    MISTAKE_NO_CALLBACK,
    MISTAKE_FEATURE,
    MISTAKE_FENCE,
    MISTAKE_GRID,
    MISTAKE_SIGNAL,
    MISTAKE_EARLY_DOORBELL,
    MISTAKE_NO_BARRIER,
    MISTAKE_ENDLESS_WAIT,
    MISTAKE_UNGRANTED_ARGUMENTS,
} Mistake;

static Mistake mistake;
static hsa_executable_t executable;
static hsa_queue_t *queue;

static void ignore_error(hsa_status_t, hsa_queue_t *, void *)
{
}

static void prepare()
{
    const Embedded *object = amd_code_objects;
    while (object->name && strcmp(object->name, "gfx90a") != 0)
        object++;
    must("the kernels are built for gfx90a", object->name);
    static Elf64_Ehdr *image;
    image = memcpy(allocate(object->bytes, 1), object->data, object->bytes);
    image->e_flags ^= mistake == MISTAKE_FEATURE ? (image->e_flags & 0x300) ^ XNACK_OFF : 0;

    hsa_code_object_reader_t reader;
    MUST(hsa_code_object_reader_create_from_memory(image, object->bytes, &reader));
    MUST(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
                                   &executable));
    MUST(hsa_executable_load_agent_code_object(executable, agents[GPU], reader, nullptr, nullptr));
    MUST(hsa_executable_freeze(executable, nullptr));
    if (mistake != MISTAKE_NO_HANDLER)
        handle_events();
    MUST(hsa_queue_create(agents[GPU], QUEUE_PACKETS, HSA_QUEUE_TYPE_SINGLE,
                          mistake == MISTAKE_NO_CALLBACK ? nullptr : ignore_error, nullptr, 0, 0, &queue));
}

/* Writes a packet, and leaves the doorbell alone. */
static hsa_signal_t enqueue(KernelId kernel, KernelArgs args)
{
    char name[64];
    snprintf(name, sizeof name, "%s.kd", kernel_symbol(kernel));
    hsa_executable_symbol_t symbol;
    MUST(hsa_executable_get_symbol_by_name(executable, name, &agents[GPU], &symbol));
    args.rows = 1;
    args.items = KERNEL_GROUP_ITEMS;
    char *arguments = mistake == MISTAKE_UNGRANTED_ARGUMENTS ? bare_buffer(0, 512) : shared_buffer(0, 512);

    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    if (mistake == MISTAKE_EARLY_DOORBELL)
        hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
    hsa_kernel_dispatch_packet_t *packet = (hsa_kernel_dispatch_packet_t *)queue->base_address + index;
    packet->setup = 1;
    packet->workgroup_size_x = KERNEL_GROUP_ITEMS;
    packet->grid_size_x = (mistake == MISTAKE_GRID ? 2 : 1) * KERNEL_GROUP_ITEMS;
    packet->workgroup_size_y = packet->workgroup_size_z = packet->grid_size_y = packet->grid_size_z = 1;
    packet->kernarg_address = memcpy(arguments, &args, sizeof args);
    MUST(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                        &packet->kernel_object));
    hsa_signal_t done = packet->completion_signal = new_signal(mistake == MISTAKE_SIGNAL ? 2 : 1);
    unsigned scope = mistake == MISTAKE_FENCE ? HSA_FENCE_SCOPE_AGENT : HSA_FENCE_SCOPE_SYSTEM;
    __atomic_store_n(&packet->header,
                     HSA_PACKET_TYPE_KERNEL_DISPATCH |
                         (mistake != MISTAKE_NO_BARRIER) << HSA_PACKET_HEADER_BARRIER |
                         scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                         scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
                     __ATOMIC_RELEASE);
    return done;
}

static bool ring_and_wait(hsa_signal_t last)
{
    hsa_signal_store_screlease(queue->doorbell_signal,
                               (hsa_signal_value_t)hsa_queue_load_write_index_relaxed(queue) - 1);
    return finishes(last);
}

/* MISTAKE: a number from the list above. */
static void dispatch()
{
    mistake = (Mistake)argument(0);
    prepare();
    KernelArgs args = {
        .dst = (uintptr_t)shared_buffer(GPU, SMALL_BYTES), .width = SMALL_BYTES, .pattern = {1, 2, 3}};
    enqueue(KERNEL_PATTERN, args);
    hsa_signal_t last = enqueue(KERNEL_PATTERN, args);
    ring_and_wait(last);
    if (mistake == MISTAKE_ENDLESS_WAIT)
        hsa_signal_wait_scacquire(last, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
}

static uint64_t draw(uint64_t below)
{
    return (uint64_t)random() % below;
}

/* Does one random thing to a part of a buffer, on the GPU and to the host's own image of it. */
static void act_on_both(char *vram, char *image, Tally *tallies[2], uint64_t bytes)
{
    static const KernelId kernels[] = {KERNEL_PATTERN, KERNEL_PATTERN, KERNEL_COPY, KERNEL_CHECK,
                                       KERNEL_READ};
    KernelId kernel = kernels[draw(COUNT_OF(kernels))];
    uint64_t grain = draw(4) ? MIB : draw(2) ? 16 : 1;
    uint64_t half = bytes / 2;
    uint64_t width = (1 + draw(half / grain)) * grain;
    uint64_t side = draw(2) * half;
    uint64_t src = side + draw((half - width) / grain + 1) * grain;
    uint64_t dst = half - side + draw((half - width) / grain + 1) * grain;
    KernelArgs args = {.width = width, .rows = 1, .pattern = {draw(2), 5, draw(2) * 3}, .items = 1};
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        args.src = kernel == KERNEL_PATTERN ? 0 : (uintptr_t)(on_gpu ? vram : image) + src;
        args.dst =
            kernel == KERNEL_PATTERN || kernel == KERNEL_COPY ? (uintptr_t)(on_gpu ? vram : image) + dst : 0;
        args.tally = (uintptr_t)tallies[on_gpu];
        if (on_gpu)
            must("the kernel ends", ring_and_wait(enqueue(kernel, args)));
        else
            host_kernels()->run[kernel](&args, 0);
    }
}

static uint64_t total(const uint64_t *columns)
{
    uint64_t sum = 0;
    for (int i = 0; i < TALLY_COLUMNS; i++)
        sum += columns[i];
    return sum;
}

/* SEED: VRAM that the simulator keeps as patterns must behave as if every byte had been written. */
static void compare_with_host()
{
    uint64_t bytes = 16 * MIB;
    srandom((unsigned)argument(0));
    prepare();
    char *vram = bare_buffer(GPU, bytes);
    char *image = bare_buffer(0, bytes);
    Tally *tallies[2] = {(Tally *)bare_buffer(0, sizeof(Tally)), (Tally *)shared_buffer(0, sizeof(Tally))};
    for (int i = 0; i < QUEUE_PACKETS; i++) {
        act_on_both(vram, image, tallies, bytes);
        must("the tallies agree", total(tallies[0]->examined) == total(tallies[1]->examined) &&
                                      total(tallies[0]->sum) == total(tallies[1]->sum) &&
                                      total(tallies[0]->bad) == total(tallies[1]->bad));
    }
    MUST(hsa_amd_agents_allow_access(1, &agents[0], nullptr, vram));
    MUST(memcmp(vram, image, bytes));
}

const Scenario dispatch_scenarios[] = {
    {"dispatch", dispatch}, {"compare-with-host", compare_with_host}, {nullptr, nullptr}};
