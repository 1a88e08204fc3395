/* The read-only HTTP server. Each connection carries one request. */
#pragma once

#include "daemon/board.h"

#include <event2/event.h>

#define HTTP_HEADER_BYTES 8192
#define HTTP_CONNECTIONS 256 /* one more ends the oldest */
#define HTTP_LIFETIME_S 10   /* from accepting to the last byte, however slowly that is sent or read */

typedef struct Server Server;

/* Checks the form of ADDR:PORT, without looking the name up. */
[[nodiscard]] bool http_check_address(const char *address, Error *error);

Server *http_open(struct event_base *base, Board *board, const char *address, Error *error);
void http_close(Server *server);

/* "http://127.0.0.1:9476/", with the port that was given for 0. */
Phrase http_url(const Server *server);
