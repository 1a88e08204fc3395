#include "measure/channel.h"

#include "base/memory.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define FIRST_CAPACITY (64 * KIB)

bool channel_send(Channel *channel, json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!line)
        return false;
    size_t length = strlen(line);
    line[length++] = '\n';
    size_t sent = 0;
    while (sent < length) {
        ssize_t count = send(channel->fd, line + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += (size_t)MAX(count, 0);
    }
    free(line);
    return sent == length;
}

static Receipt take_line(Channel *channel, json_t **message)
{
    size_t unscanned = channel->used - channel->scanned;
    char *end = unscanned ? memchr(channel->received + channel->scanned, '\n', unscanned) : nullptr;
    if (!end) {
        channel->scanned = channel->used;
        return channel->used < CHANNEL_LINE_MAX ? RECEIPT_NOTHING_YET : RECEIPT_ENDED;
    }
    size_t length = (size_t)(end - channel->received) + 1;
    *message = json_loadb(channel->received, length, 0, nullptr);
    channel->used -= length;
    channel->scanned = 0;
    memmove(channel->received, channel->received + length, channel->used);
    return *message ? RECEIPT_MESSAGE : RECEIPT_ENDED;
}

Receipt channel_receive(Channel *channel, int timeout_ms, json_t **message)
{
    Receipt receipt = take_line(channel, message);
    if (receipt != RECEIPT_NOTHING_YET ||
        poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, timeout_ms) <= 0)
        return receipt;
    if (channel->used == channel->capacity) {
        channel->capacity = MAX(2 * channel->capacity, FIRST_CAPACITY);
        char *larger = allocate(channel->capacity, 1);
        if (channel->used)
            memcpy(larger, channel->received, channel->used);
        free(channel->received);
        channel->received = larger;
    }
    ssize_t count = read(channel->fd, channel->received + channel->used, channel->capacity - channel->used);
    if (count <= 0)
        return count < 0 && errno == EINTR ? RECEIPT_NOTHING_YET : RECEIPT_ENDED;
    channel->used += (size_t)count;
    return take_line(channel, message);
}

void channel_close(Channel *channel)
{
    close(channel->fd);
    free(channel->received);
    *channel = (Channel){.fd = -1};
}
