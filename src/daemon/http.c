#include "daemon/http.h"

#include "base/clock.h"
#include "daemon/pages.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#define PORT_MAX 65535

typedef struct Client {
    struct bufferevent *stream; /* we hold a reference */
    int64_t until_ns;
} Client;

/* libevent 2.1 limits neither the number of connections nor their age, so they are listed here. */
struct Server {
    Board *board;
    struct evhttp *http;
    struct evconnlistener *listener;
    struct event *sweeper;
    Client clients[HTTP_CONNECTIONS]; /* oldest first */
    int client_count;
};

static const struct {
    const char *path;
    const char *type;
    PageWriter *write;
} routes[] = {
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", page_metrics},
    {"/api/latest", "application/json", page_latest},
    {"/", "text/html; charset=utf-8", page_report},
};

/* libevent takes its callbacks off a connection that it is done with. */
static bool is_open(const Client *client)
{
    bufferevent_event_cb on_event = nullptr;
    bufferevent_getcb(client->stream, nullptr, nullptr, &on_event, nullptr);
    return on_event;
}

/* Ends the connections that are too old, and the oldest until no more than `most` remain. */
static void sweep(Server *server, int most)
{
    int excess = -most;
    for (int i = 0; i < server->client_count; i++)
        excess += is_open(&server->clients[i]);
    int kept = 0;
    int64_t now_ns = clock_deadline_ns();
    for (const Client *client = server->clients; client < server->clients + server->client_count; client++) {
        if (is_open(client) && (excess-- > 0 || now_ns >= client->until_ns))
            bufferevent_trigger_event(client->stream, BEV_EVENT_READING | BEV_EVENT_ERROR, 0);
        else if (is_open(client)) {
            server->clients[kept++] = *client;
            continue;
        }
        bufferevent_decref(client->stream);
    }
    server->client_count = kept;
}

static void arm_sweeper(Server *server)
{
    if (server->client_count > 0 && !evtimer_pending(server->sweeper, nullptr))
        evtimer_add(server->sweeper, &(struct timeval){.tv_sec = 1});
}

static void on_sweep(evutil_socket_t, short, void *server)
{
    sweep(server, HTTP_CONNECTIONS);
    arm_sweeper(server);
}

static struct bufferevent *on_connection(struct event_base *base, void *context)
{
    Server *server = context;
    sweep(server, HTTP_CONNECTIONS - 1);
    struct bufferevent *stream = bufferevent_socket_new(base, -1, 0);
    if (!stream)
        return nullptr;
    /* Otherwise what a client sends while it is being answered piles up. */
    bufferevent_setwatermark(stream, EV_READ, 0, (size_t)2 * HTTP_HEADER_BYTES);
    bufferevent_incref(stream);
    server->clients[server->client_count++] =
        (Client){stream, clock_deadline_ns() + HTTP_LIFETIME_S * NS_PER_S};
    arm_sweeper(server);
    return stream;
}

static void reply(struct evhttp_request *request, int status, const char *type, const char *body, size_t size)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", type);
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "Connection", "close");
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body, size);
    evhttp_send_reply(request, status, nullptr, nullptr);
}

static void reply_line(struct evhttp_request *request, int status, const char *line)
{
    reply(request, status, "text/plain", line, strlen(line));
}

static void reply_page(struct evhttp_request *request, Board *board, const char *type, PageWriter *write)
{
    char *body = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);
    if (out)
        WITH_BOARD(board, write(out, board, &board->settings));
    if (out && fclose(out) == 0)
        reply(request, HTTP_OK, type, body, size);
    else
        reply_line(request, HTTP_INTERNAL, "out of memory\n");
    free(body);
}

static void on_request(struct evhttp_request *request, void *context)
{
    Board *board = ((Server *)context)->board;
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    size_t route = 0;
    while (route < COUNT_OF(routes) && !(path && strcmp(path, routes[route].path) == 0))
        route++;
    if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "Allow", "GET, HEAD");
        reply_line(request, HTTP_BADMETHOD, "this server is read-only\n");
    } else if (route < COUNT_OF(routes)) {
        reply_page(request, board, routes[route].type, routes[route].write);
    } else if (!path || strcmp(path, "/healthz") != 0) {
        reply_line(request, HTTP_NOTFOUND, "there are /, /metrics, /api/latest and /healthz\n");
    } else if (board_is_alive(board)) {
        reply_line(request, HTTP_OK, "ok\n");
    } else {
        reply_line(request, HTTP_SERVUNAVAIL,
                   "stuck: a GPU's driver or the disk has not answered for a minute\n");
    }
}

/* Gives the port, or nullptr. There is no form that means every interface without naming it. */
static const char *split_address(const char *address, char host[static NI_MAXHOST], Error *error)
{
    const char *colon = strrchr(address, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    int brackets = colon && address[0] == '[' && colon[-1] == ']';
    if (colon)
        text_format(host, NI_MAXHOST, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    if (digits > 0 && !colon[1 + digits] && strtol(colon + 1, nullptr, 10) <= PORT_MAX && host[0] &&
        (brackets || !strchr(host, ':')))
        return colon + 1;
    error_set(error, "'%s' is not ADDR:PORT, such as " DAEMON_LISTEN ", [::1]:9476 or 0.0.0.0:9476", address);
    return nullptr;
}

bool http_check_address(const char *address, Error *error)
{
    char host[NI_MAXHOST];
    return split_address(address, host, error);
}

static struct evconnlistener *listen_on(struct event_base *base, const char *address, Error *error)
{
    char host[NI_MAXHOST];
    const char *port = split_address(address, host, error);
    struct addrinfo *found = nullptr;
    int status = port ? getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) : 0;
    if (status)
        error_set(error, "cannot listen on %s: %s", address, gai_strerror(status));
    if (!found)
        return nullptr;
    struct evconnlistener *listener = evconnlistener_new_bind(
        base, nullptr, nullptr, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, SOMAXCONN,
        found->ai_addr, (int)found->ai_addrlen);
    if (!listener)
        error_set(error, "cannot listen on %s: %s%s", address, strerror(errno),
                  errno == EADDRINUSE ? "; is another daemon running?" : "");
    freeaddrinfo(found);
    return listener;
}

Server *http_open(struct event_base *base, Board *board, const char *address, Error *error)
{
    struct evconnlistener *listener = listen_on(base, address, error);
    if (!listener)
        return nullptr;
    Server *server = allocate(1, sizeof *server);
    server->board = board;
    server->listener = listener;
    server->sweeper = evtimer_new(base, on_sweep, server);
    server->http = evhttp_new(base);
    evhttp_set_max_headers_size(server->http, HTTP_HEADER_BYTES);
    evhttp_set_max_body_size(server->http, 0);
    evhttp_set_bevcb(server->http, on_connection, server);
    evhttp_set_gencb(server->http, on_request, server);
    evhttp_bind_listener(server->http, listener);
    return server;
}

void http_close(Server *server)
{
    sweep(server, 0);
    evhttp_free(server->http);
    event_free(server->sweeper);
    free(server);
}

Phrase http_url(const Server *server)
{
    struct sockaddr_storage address = {};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(evconnlistener_get_fd(server->listener), (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    Phrase url;
    TEXT_FORMAT(url.text, address.ss_family == AF_INET6 ? "http://[%s]:%s/" : "http://%s:%s/", host, port);
    return url;
}
