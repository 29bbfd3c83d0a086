/* Leaves numbers in an object file, each behind a label and low byte first, whatever the target. */
#include <stddef.h>

#define PROBE_IS_REAL(x) (__builtin_classify_type(x) == 8 || __builtin_classify_type(x) == 9)
#define PROBE_INTEGER(x) __builtin_choose_expr(__builtin_classify_type(x) == 1, (x), 0)
#define PROBE_OVERFLOWS(x) (PROBE_INTEGER(x) > 0x7fffffffffffffff)
#define PROBE_IS_KNOWN(x) (__builtin_constant_p(x) ? !PROBE_IS_REAL(x) && !PROBE_OVERFLOWS(x) : 0)
#define PROBE_BYTE(x, at) (unsigned char)(__builtin_constant_p(x) ? (long long)(x) >> 8 * at : 0)
#define PROBE_RECORD(index, known, ...)                                                             \
    const struct {                                                                                  \
        char label[sizeof "probe number " #index];                                                  \
        unsigned char is_known, bytes[8];                                                           \
    } probe_number_##index = {"probe number " #index, known, {__VA_ARGS__}};

#define PROBE_TRUTH(index, x) PROBE_RECORD(index, 1, __builtin_constant_p(x) ? (x) : 0)
#define PROBE_NUMBER(index, x)                                                                      \
    PROBE_RECORD(index, PROBE_IS_KNOWN(x), PROBE_BYTE(x, 0), PROBE_BYTE(x, 1), PROBE_BYTE(x, 2),    \
                 PROBE_BYTE(x, 3), PROBE_BYTE(x, 4), PROBE_BYTE(x, 5), PROBE_BYTE(x, 6), PROBE_BYTE(x, 7))
