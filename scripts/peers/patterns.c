/* Times a pattern on two ranks by mpimark's rule or by IMB's, and prints the mean in microseconds.
 * Usage: patterns PATTERN BYTES ITERATIONS mpimark|imb */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 65536 };
static _Alignas(4096) char out[2][MOST], in[2][MOST];
static int peer, size, as_imb;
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

/* On two ranks the partner is always the same. IMB dirties each cache line that it sends, and reads each that came. */
static void random_pairs(void) {
    enum { LINE = 64 };
    if (!as_imb) {
        sendrecv();
        return;
    }
    MPI_Request request;
    MPI_Irecv(in[0], size, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &request);
    for (int at = 0; at < size; at += LINE)
        out[0][at]++;
    MPI_Send(out[0], size, MPI_BYTE, peer, 1, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int at = 0; at < size; at += LINE)
        (void)*(volatile char *)&in[0][at];
}

static void put_all(void) { MPI_Put(out[0], size, MPI_BYTE, peer, 0, size, MPI_BYTE, window); }
static void get_all(void) { MPI_Get(in[0], size, MPI_BYTE, peer, 0, size, MPI_BYTE, window); }

static const struct pattern {
    const char *name;
    void (*step)(void);
    enum { IMB_MPI1, IMB_P2P, IMB_RMA } program;
} PATTERNS[] = {
    {"pingping", pingping, IMB_MPI1},        {"sendrecv", sendrecv, IMB_MPI1}, {"exchange", exchange, IMB_MPI1},
    {"random_pairs", random_pairs, IMB_P2P}, {"put_all", put_all, IMB_RMA},    {"get_all", get_all, IMB_RMA},
};

/* IMB-MPI1 reads the clock around each exchange of messages, and IMB-RMA completes all accesses with one flush. */
static double seconds(const struct pattern *pattern, int iterations) {
    int brackets = as_imb && pattern->program == IMB_MPI1;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), bracketed = 0;
    for (int i = 0; i < iterations; i++) {
        if (brackets)
            bracketed -= MPI_Wtime();
        pattern->step();
        if (brackets)
            bracketed += MPI_Wtime();
        if (pattern->program == IMB_RMA && (!as_imb || i == iterations - 1))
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
    int rank, iterations = atoi(argv[3]);
    as_imb = !strcmp(argv[4], "imb");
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
    seconds(pattern, iterations / 10);
    double own = seconds(pattern, iterations), sum;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.5f\n", sum / 2 * 1e6 / iterations);
    return MPI_Finalize();
}
