#include "driver/dispatch.h"

#include "driver/contents.h"
#include "driver/native.h"
#include "driver/process.h"
#include "driver/rules.h"
#include "driver/symbol.h"
#include "isa/isa.h"
#include "kernels/host.h"

#include <inttypes.h>
#include <string.h>

/* Interpreting is a thousand times slower than the host's build. */
#define INTERPRETED_BYTES_MAX (64 * KIB)

#define DESCRIPTOR_BYTES 64
#define DESCRIPTOR_RSRC1_WORD 12

/* ROCr's kernels have no names. The registers each asks for, in the low bits of rsrc1, tell them apart. */
#define REGISTER_COUNTS 0x3FF
#define BLIT_ALIGNED 0xC2
#define BLIT_MISALIGNED 0x82
#define BLIT_FILL 0x81

#define MACHINE_MASK 0xFF
#define MACHINE_GFX90A 0x3F

typedef struct Launch {
    const hsa_kernel_dispatch_packet_t *packet;
    Symbol symbol;
    NativeKernel kernel;
} Launch;

static void start_blit(Queue *queue, const hsa_kernel_dispatch_packet_t *packet, uint32_t registers)
{
    size_t last = registers == BLIT_ALIGNED ? 8 : registers == BLIT_MISALIGNED ? 4 : 3;
    const uint64_t *args =
        work_reach(queue, (Span){(uintptr_t)packet->kernarg_address, (last + 1) * sizeof *args});
    if (!args)
        return;
    if (registers == BLIT_ALIGNED || registers == BLIT_MISALIGNED)
        work_start_copy(queue, args[1], (Span){args[0], args[last] - args[0]});
    else if (registers == BLIT_FILL)
        work_start_fill(queue, (Span){args[0], args[2] - args[0]}, (uint32_t)args[3]);
    else
        unsupported("a kernel without a name, and unlike ROCr's (registers 0x%x)", registers);
}

static void *translate(void *queue, uint64_t address, uint64_t bytes)
{
    return contents_reach(((Queue *)queue)->gpu, (Span){address, bytes});
}

static void perform_interpreted(Queue *queue, const Work *work)
{
    const Launch *launch = work->details;
    IsaOutcome outcome = isa_run(&(IsaDispatch){
        .kernel_object = launch->packet->kernel_object,
        .kernarg_address = (uintptr_t)launch->packet->kernarg_address,
        .grid_items = launch->packet->grid_size_x,
        .group_items = launch->packet->workgroup_size_x,
        .translate = translate,
        .context = queue,
    });
    shared_world()->ledger.interpreted_dispatches++;
    if (outcome.status == ISA_MEMORY_FAULT)
        work_refuse(queue, (Span){outcome.address, 1});
    if (outcome.status == ISA_UNKNOWN_INSTRUCTION)
        unsupported("%s has an instruction that is not modelled: 0x%016" PRIx64, launch->symbol.name,
                    outcome.encoding);
}

static void perform_natively(Queue *, const Work *work)
{
    native_run(&((const Launch *)work->details)->kernel, work);
}

static bool can_interpret(const Launch *launch)
{
    return (launch->symbol.object->e_flags & MACHINE_MASK) == MACHINE_GFX90A;
}

static void start_product_kernel(Queue *queue, Launch *launch)
{
    const KernelArgs *args =
        work_reach(queue, (Span){(uintptr_t)launch->packet->kernarg_address, sizeof *args});
    if (!args)
        return;
    launch->kernel.args = *args;
    rules_check_dispatch(launch->packet, launch->symbol.object, args);
    Span tally = native_tally(&launch->kernel);
    if (tally.bytes && !work_reach(queue, tally))
        return;
    Work work = native_describe(&launch->kernel, queue->gpu);
    if (launch->kernel.id == KERNEL_CHECK)
        rules_check_flushed(queue->gpu, work.src);
    bool is_small = work.bytes + work.dependent_loads * 64 <= INTERPRETED_BYTES_MAX;
    work.perform = is_small && can_interpret(launch) ? perform_interpreted : perform_natively;
    work.details = launch;
    work_start(queue, &work);
}

static bool find_product_kernel(const char *descriptor_name, KernelId *kernel)
{
    for (*kernel = 0; *kernel < KERNEL_COUNT; (*kernel)++) {
        const char *name = kernel_symbol(*kernel);
        if (strncmp(descriptor_name, name, strlen(name)) == 0 &&
            strcmp(descriptor_name + strlen(name), ".kd") == 0)
            return true;
    }
    return false;
}

void dispatch_start(Queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    const uint32_t *descriptor = work_reach(queue, (Span){packet->kernel_object, DESCRIPTOR_BYTES});
    if (!descriptor)
        return;
    shared_world()->ledger.dispatches++;
    Launch launch = {.packet = packet};
    if (!symbol_find(queue->gpu, packet->kernel_object, &launch.symbol))
        start_blit(queue, packet, descriptor[DESCRIPTOR_RSRC1_WORD] & REGISTER_COUNTS);
    else if (find_product_kernel(launch.symbol.name, &launch.kernel.id))
        start_product_kernel(queue, &launch);
    else if (can_interpret(&launch))
        work_start(queue,
                   &(Work){.purpose = PURPOSE_SUPPORT, .perform = perform_interpreted, .details = &launch});
    else
        unsupported("%s is not one of rocm-bw's kernels, and only gfx90a code can be interpreted",
                    launch.symbol.name);
}
