/* rshd ADDRESS READY_FILE: process 1 of a test host, which runs what rsh sends. As under sshd, a command gets a
   clean environment, does not descend from the caller, and is not signalled when the caller dies. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/wait.h>

#include "frame.h"

static void serve(int peer) {
    static struct frame frame;
    int output[2], errors[2], status;
    signal(SIGCHLD, SIG_DFL);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (!receive_frame(peer, &frame) || pipe2(output, O_CLOEXEC) || pipe2(errors, O_CLOEXEC)) return;
    frame.data[frame.length - 1] = 0;

    pid_t command = fork();
    if (command == 0) {
        setsid();
        dup2(peer, STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        dup2(errors[1], STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", frame.data, NULL);
        err(FAILED, "/bin/sh");
    }
    close(output[1]);
    close(errors[1]);

    struct pollfd sources[] = {{output[0], POLLIN}, {errors[0], POLLIN}};
    while ((sources[0].fd >= 0 || sources[1].fd >= 0) && poll(sources, 2, -1) >= 0)
        for (int index = 0; index < 2; index++) {
            if (!sources[index].revents) continue;
            frame.kind = index ? ERRORS : OUTPUT;
            frame.length = read(sources[index].fd, frame.data, sizeof frame.data);
            if (frame.length <= 0) sources[index].fd = -1;
            else if (!send_frame(peer, &frame)) return;
        }
    bool exited = waitpid(command, &status, 0) == command && WIFEXITED(status);
    frame = (struct frame){STATUS, 1, {exited ? WEXITSTATUS(status) : FAILED}};
    send_frame(peer, &frame);
    shutdown(peer, SHUT_WR);
}

int main(int count, char **words) {
    /* It asks for no password, so it must never listen on a real host. */
    if (count != 3 || getpid() != 1) errx(FAILED, "only `cluster serve` starts this");
    signal(SIGCHLD, SIG_IGN); /* reaps the host's orphans */
    /* A shell starts its background jobs with these ignored, and commands would inherit that. */
    signal(SIGINT, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);

    struct sockaddr_in address = {AF_INET, htons(PORT), {inet_addr(words[1])}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN) || chdir("/"))
        err(FAILED, "listen on %s", words[1]);
    close(creat(words[2], 0644));
    for (;;) {
        int peer = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (peer >= 0 && fork() == 0) {
            serve(peer);
            return 0;
        }
        close(peer);
    }
}
