/* rsh [-OPTION...] HOST [-OPTION...] WORD...: what launchers call in place of ssh. Like ssh, it goes over the
   cluster's network, so that a cut host cannot be reached, and fails with status 255. */
#include <err.h>
#include <netdb.h>

#include "frame.h"

static char **past_options(char **word) {
    while (*word && **word == '-') word++;
    return word;
}

static int connect_to(const char *name) {
    struct hostent *host = gethostbyname(name);
    if (!host) errx(FAILED, "unknown host %s", name);
    struct sockaddr_in address = {AF_INET, htons(PORT), *(struct in_addr *)host->h_addr_list[0]};
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 10}, sizeof(struct timeval));
    if (connect(peer, (struct sockaddr *)&address, sizeof address)) err(FAILED, "connect to host %s", name);
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){0}, sizeof(struct timeval));
    return peer;
}

int main(int count, char **words) {
    static struct frame frame = {COMMAND};
    char **host = past_options(words + (count > 0));
    if (!*host) errx(FAILED, "usage: rsh HOST WORD...");
    for (char **word = past_options(host + 1); *word; word++) {
        frame.length += snprintf(frame.data + frame.length, sizeof frame.data - frame.length, "%s ", *word);
        if (frame.length >= (int)sizeof frame.data) errx(FAILED, "the command is too long");
    }
    frame.length++; /* its closing null */
    int peer = connect_to(*host);
    send_frame(peer, &frame);

    struct pollfd sources[] = {{STDIN_FILENO, POLLIN}, {peer, POLLIN}};
    while (poll(sources, 2, -1) >= 0) {
        if (sources[0].revents) {
            ssize_t length = read(STDIN_FILENO, frame.data, sizeof frame.data);
            if (length <= 0 || !write_all(peer, frame.data, length)) {
                sources[0].fd = -1;
                shutdown(peer, SHUT_WR);
            }
        }
        if (sources[1].revents) {
            if (!receive_frame(peer, &frame)) break;
            if (frame.kind == STATUS) return (unsigned char)frame.data[0];
            write_all(frame.kind, frame.data, frame.length);
        }
    }
    errx(FAILED, "connection to %s closed", *host);
}
