/* Times a pattern on two ranks by mpimark's rule or by IMB's, and prints the mean in microseconds.
 * Usage: patterns PATTERN BYTES ITERATIONS mpimark|imb */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 65536 };
static _Alignas(4096) char out[2][MOST], in[2][MOST];
static int peer, size;
static MPI_Win window;

static void pingping(void) {
    MPI_Request request;
    MPI_Isend(out[0], size, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &request);
    MPI_Recv(in[0], size, MPI_BYTE, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void sendrecv(void) {
    MPI_Sendrecv(out[0], size, MPI_BYTE, peer, 1, in[0], size, MPI_BYTE, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int side = 0; side < 2; side++)
        MPI_Isend(out[side], size, MPI_BYTE, peer, side, MPI_COMM_WORLD, &requests[side]);
    for (int side = 0; side < 2; side++)
        MPI_Recv(in[side], size, MPI_BYTE, peer, side, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, statuses);
}

static void put_all(void) { MPI_Put(out[0], size, MPI_BYTE, peer, 0, size, MPI_BYTE, window); }
static void get_all(void) { MPI_Get(in[0], size, MPI_BYTE, peer, 0, size, MPI_BYTE, window); }

static const struct pattern {
    const char *name;
    void (*step)(void);
    int is_one_sided;
} PATTERNS[] = {
    {"pingping", pingping, 0}, {"sendrecv", sendrecv, 0}, {"exchange", exchange, 0},
    {"put_all", put_all, 1},   {"get_all", get_all, 1},
};

/* IMB reads the clock around each exchange of messages, and completes all one-sided accesses with one flush. */
static double seconds(const struct pattern *pattern, int iterations, int as_imb) {
    int brackets = as_imb && !pattern->is_one_sided;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), bracketed = 0;
    for (int i = 0; i < iterations; i++) {
        if (brackets)
            bracketed -= MPI_Wtime();
        pattern->step();
        if (brackets)
            bracketed += MPI_Wtime();
        if (pattern->is_one_sided && (!as_imb || i == iterations - 1))
            MPI_Win_flush_all(window);
    }
    return brackets ? bracketed : MPI_Wtime() - start;
}

int main(int argc, char **argv) {
    const struct pattern *pattern = NULL;
    for (size_t i = 0; argc == 5 && i < sizeof PATTERNS / sizeof *PATTERNS; i++)
        if (!strcmp(argv[1], PATTERNS[i].name))
            pattern = &PATTERNS[i];
    if (!pattern || (size = atoi(argv[2])) > MOST)
        return 2;
    int rank, iterations = atoi(argv[3]), as_imb = !strcmp(argv[4], "imb");
    void *memory;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;
    memset(out, 1, sizeof out);
    if (as_imb) {
        MPI_Alloc_mem(MOST, MPI_INFO_NULL, &memory);
        MPI_Win_create(memory, MOST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    } else {
        MPI_Win_allocate(MOST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    }
    MPI_Win_lock_all(0, window);
    seconds(pattern, iterations / 10, as_imb);
    double own = seconds(pattern, iterations, as_imb), sum;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.5f\n", sum / 2 * 1e6 / iterations);
    return MPI_Finalize();
}
