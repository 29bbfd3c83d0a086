#include <mpi.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Old calls are made on purpose, and GCC takes constants such as MPI_UNWEIGHTED for empty arrays. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#if __GNUC__ >= 11 && !defined __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

extern MPI_Comm world; /* Its errors are returned. */
extern int rank, ranks;
extern const char *scratch; /* A file name that is free, and the same on all ranks. */

void require_success(const char *call, int code); /* Ends the job on an error. */
void mismatch(const char *format, ...);           /* Notes a fault, and goes on. */

#define TRY(call) require_success(#call, call)
#define EXPECT(actual, expected) expect_number(#actual, (int64_t)(actual), (int64_t)(expected))

static inline void expect_number(const char *what, int64_t actual, int64_t expected) {
    if (actual != expected) mismatch("%s: expected %lld, actual %lld", what, (long long)expected, (long long)actual);
}
