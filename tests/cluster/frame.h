/* What rsh and rshd say to each other. rsh sends one COMMAND frame and then its stdin, unframed. rshd sends
   frames of output, and last the exit status. Both run on one machine, so byte order does not matter. */
#include <arpa/inet.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PORT = 514, FAILED = 255 };
enum kind { STATUS, OUTPUT = STDOUT_FILENO, ERRORS = STDERR_FILENO, COMMAND };

struct frame {
    enum kind kind;
    int length;
    char data[1 << 17];
};

static bool write_all(int descriptor, const void *data, ssize_t length) {
    for (ssize_t done = 0, step; done < length; done += step)
        if ((step = write(descriptor, (const char *)data + done, length - done)) < 0) return false;
    return true;
}

static bool send_frame(int peer, const struct frame *frame) {
    return write_all(peer, frame, offsetof(struct frame, data) + frame->length);
}

static bool receive_frame(int peer, struct frame *frame) {
    const ssize_t head = offsetof(struct frame, data);
    return recv(peer, frame, head, MSG_WAITALL) == head && frame->length > 0 &&
           frame->length <= (int)sizeof frame->data &&
           recv(peer, frame->data, frame->length, MSG_WAITALL) == frame->length;
}
