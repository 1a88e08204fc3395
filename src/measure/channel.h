/* The stream between supervisor and worker: one JSON object a line, over a socket. */
#pragma once

#include <jansson.h>

/* A longer line is taken for a broken stream. */
constexpr size_t CHANNEL_LINE_MAX = 256 << 20;

typedef struct Channel {
    int fd;
    char *received;
    size_t used;
    size_t capacity;
    size_t scanned; /* bytes known to hold no newline */
} Channel;

typedef enum Receipt {
    RECEIPT_MESSAGE,
    RECEIPT_NOTHING_YET,
    RECEIPT_ENDED, /* closed, or not what a peer would send */
} Receipt;

/* Takes over the message. */
bool channel_send(Channel *channel, json_t *message);

/* Waits at most `timeout_ms` (-1: without limit) for more bytes. The caller releases the message. */
Receipt channel_receive(Channel *channel, int timeout_ms, json_t **message);

void channel_close(Channel *channel);
