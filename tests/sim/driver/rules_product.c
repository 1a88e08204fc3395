/* The rules that are the product's own rather than HSA's. They bind only a program that runs its kernels. */
#include "driver/process.h"
#include "driver/rules.h"

#include <inttypes.h>

#define ABI_VERSION_OF_V4 2
#define FEATURE_SETTINGS 0xA00 /* in e_flags: XNACK and SRAM ECC are "on" or "off", rather than "any" */

static atomic_bool is_product;
static atomic_bool has_handler;
static atomic_bool lacks_queue_callback;

void rules_note_handler()
{
    has_handler = true;
}

void rules_note_queue_without_callback()
{
    lacks_queue_callback = true;
}

void rules_check_endless_wait()
{
    if (is_product)
        violation("deadline", "a wait has no deadline");
}

static unsigned fence_scope(uint16_t header, unsigned first_bit)
{
    return header >> first_bit & ((1U << HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE) - 1);
}

void rules_check_dispatch(const hsa_kernel_dispatch_packet_t *packet, const Elf64_Ehdr *object,
                          const KernelArgs *args)
{
    if (!atomic_exchange(&is_product, true) && (!has_handler || lacks_queue_callback))
        violation("handler", "with no event handler, or a queue with no callback, a fault would abort");
    if (object->e_ident[EI_ABIVERSION] != ABI_VERSION_OF_V4 || (object->e_flags & FEATURE_SETTINGS))
        violation("code-object", "a code object is not version 4, or needs a setting of XNACK or SRAM ECC");
    if (fence_scope(packet->header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE) != HSA_FENCE_SCOPE_SYSTEM ||
        fence_scope(packet->header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) != HSA_FENCE_SCOPE_SYSTEM)
        violation("fence", "a dispatch's fences do not both have system scope");
    if (packet->grid_size_x != args->items || packet->grid_size_y != 1 || packet->grid_size_z != 1 ||
        packet->workgroup_size_x != KERNEL_GROUP_ITEMS || !args->items || args->items % KERNEL_GROUP_ITEMS)
        violation("grid",
                  "a grid of %u in groups of %u, for a kernel that was told of %" PRIu64 " work-items",
                  packet->grid_size_x, packet->workgroup_size_x, args->items);
    if (packet->completion_signal.handle && signal_value(packet->completion_signal) != 1)
        violation("signal", "a dispatch's signal must be 1, and no other's");
}

static bool is_over_pcie(int from, int gpu)
{
    return shared_machine()->links[from][gpu].type == KFD_PCIE;
}

void rules_note_write(int gpu, Span span)
{
    Buffer *buffer = span.bytes ? memory_find(span) : nullptr;
    if (!buffer || !buffer->is_vram || !is_over_pcie(gpu, buffer->node))
        return;
    buffer->written_over_pcie = true;
    *memory_flush_register(buffer->node) = 0;
}

/* A CPU's writes cannot be seen, so for those it is enough that the register was ever written. */
void rules_check_flushed(int gpu, Span span)
{
    const Buffer *buffer = memory_find(span);
    bool at_risk = buffer && buffer->is_vram && buffer->node == gpu &&
                   (buffer->written_over_pcie || (buffer->cpu_granted && is_over_pcie(0, gpu)));
    if (at_risk && !*memory_flush_register(gpu))
        violation("host-data-path", "GPU %d checks what came over PCIe without flushing it to memory", gpu);
}
