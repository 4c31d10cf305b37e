/* Detent runtime: puts a link on a TCP port of this computer, for one watcher at a time. It needs POSIX.1-2008. */
#ifndef DETENT_SOCKET_H
#define DETENT_SOCKET_H

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "detent_link.h"

#if DETENT_ABI != 2
#error "this file and detent.h are from different releases of Detent; build every spec again"
#endif

/* Only `port` is for you to read. */
typedef struct {
  detent_link *link;
  int listener;
  int watcher;
  bool has_spoken;
  uint16_t port;
} detent_socket;

static inline bool detent_socket_prepare(int file, int level, int option) {
  const int yes = 1;
  return fcntl(file, F_SETFL, O_NONBLOCK) == 0 && fcntl(file, F_SETFD, FD_CLOEXEC) == 0 &&
         setsockopt(file, level, option, &yes, sizeof yes) == 0;
}

static inline void detent_socket_drop(int *file) {
  const int cause = errno;
  if (*file >= 0) {
    (void)close(*file);
  }
  *file = -1;
  errno = cause;
}

/* Listens on 127.0.0.1; port 0 takes any that is free. False, with `errno` set, if it cannot; polling is then harmless.
 */
static inline bool detent_socket_open(detent_socket *end, detent_link *link, uint16_t port) {
  struct sockaddr_in address;
  socklen_t size = sizeof address;
  (void)memset(&address, 0, sizeof address);
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(port);
  end->link = link;
  end->watcher = -1;
  end->listener = socket(AF_INET, SOCK_STREAM, 0);
  if (end->listener < 0 || !detent_socket_prepare(end->listener, SOL_SOCKET, SO_REUSEADDR) ||
      bind(end->listener, (struct sockaddr *)&address, size) != 0 || listen(end->listener, 1) != 0 ||
      getsockname(end->listener, (struct sockaddr *)&address, &size) != 0) {
    detent_socket_drop(&end->listener);
  }
  end->port = ntohs(address.sin_port);
  return end->listener >= 0;
}

static inline bool detent_socket_must_wait(ssize_t done) {
  return done < 0 && (errno == EAGAIN || errno == EINTR);
}

/* With no watcher, what waits is thrown away. */
static inline void detent_socket_send(detent_socket *end) {
  const uint8_t *bytes = NULL;
  for (size_t count = 0; (count = detent_link_waiting(end->link, &bytes)) > 0U;) {
    const ssize_t sent = end->watcher >= 0 ? send(end->watcher, bytes, count, MSG_NOSIGNAL) : (ssize_t)count;
    if (detent_socket_must_wait(sent)) {
      return;
    }
    if (sent < 0) {
      detent_socket_drop(&end->watcher);
    }
    detent_link_sent(end->link, sent < 0 ? count : (size_t)sent);
  }
}

/* A web page can make a browser connect and send bytes of its choice, but never as the first. */
static inline void detent_socket_receive(detent_socket *end) {
  uint8_t bytes[1024];
  const ssize_t count = recv(end->watcher, bytes, sizeof bytes, 0);
  if (count > 0 && (end->has_spoken || bytes[0] == DETENT_LINK_OPENING)) {
    end->has_spoken = true;
    detent_link_received(end->link, bytes, (size_t)count);
  } else if (!detent_socket_must_wait(count)) {
    detent_socket_drop(&end->watcher);
  }
}

/* Sends what has been recorded, and carries out commands. Call it between the calls of the machines, once a frame. */
static inline void detent_socket_poll(detent_socket *end) {
  if (end->watcher >= 0) {
    detent_socket_receive(end);
  }
  detent_socket_send(end);
  int caller = end->listener >= 0 ? accept(end->listener, NULL, NULL) : -1;
  if (caller >= 0 && end->watcher < 0 && detent_socket_prepare(caller, IPPROTO_TCP, TCP_NODELAY)) {
    end->watcher = caller;
    end->has_spoken = false;
    detent_link_greet(end->link);
    detent_socket_send(end);
  } else {
    detent_socket_drop(&caller);
  }
}

static inline bool detent_socket_has_watcher(const detent_socket *end) {
  return end->watcher >= 0;
}

static inline void detent_socket_close(detent_socket *end) {
  detent_socket_send(end);
  detent_socket_drop(&end->watcher);
  detent_socket_drop(&end->listener);
}

#endif
