enum { UNTOUCHED = 0xa5 };

union scalar { int8_t i8; int16_t i16; int32_t i32; int64_t i64; float f; double d; long double l; };

/* Gives its size. */
static inline size_t encode(int64_t kind, int64_t number, union scalar *scalar) {
    switch (kind % TRUTH_OF) {
    case INT8: case BOOL: return scalar->i8 = number, 1;
    case INT16: return scalar->i16 = number, 2;
    case INT32: return scalar->i32 = number, 4;
    case INT64: return scalar->i64 = number, 8;
    case FLOAT: return scalar->f = number / 16.0, sizeof(float);
    case DOUBLE: return scalar->d = number / 16.0, sizeof(double);
    default: return scalar->l = number / 16.0, sizeof(long double);
    }
}

static inline long double decode(int64_t kind, const union scalar *scalar) {
    if (kind > TRUTH_OF) return decode(kind - TRUTH_OF, scalar) != 0;
    if (kind >= FLOAT) return kind == FLOAT ? scalar->f : kind == DOUBLE ? scalar->d : scalar->l;
    return kind == INT64 ? scalar->i64 : kind == INT32 ? scalar->i32 : kind == INT16 ? scalar->i16 : scalar->i8;
}

static inline int64_t noise(int64_t kind, uint64_t place) {
    uint64_t bits = (place + 1) * 0x9e3779b97f4a7c15u;
    int64_t number = bits ^ bits >> 29;
    return kind == BOOL ? number & 1 : kind >= FLOAT ? number / 2048 : number;
}

static void expect_scalar(char *at, int64_t index, int64_t kind, const union scalar *expected, size_t size) {
    union scalar actual, untouched;
    memcpy(&actual, at, size);
    if (memcmp(&actual, expected, size) && decode(kind, &actual) != decode(kind, expected)) {
        memset(&untouched, UNTOUCHED, size);
        if (!memcmp(&actual, &untouched, size)) mismatch("scalar %lld was not written", (long long)index);
        else mismatch("scalar %lld: expected %.20Lg, actual %.20Lg", (long long)index, decode(kind, expected),
                      decode(kind, &actual));
    }
    memset(at, UNTOUCHED, size);
}

static void walk(int fills, char *at, int64_t scalars, const int64_t *layout, const int64_t *cycle, int64_t start) {
    union scalar scalar = {.l = 0};
    for (int64_t index = 0; index < scalars; at += layout[1])
        for (const int64_t *run = layout + 2; run < layout + layout[0]; run += 3)
            for (int64_t i = 0; i < run[1] && index < scalars; i++, index++) {
                int64_t number = cycle ? cycle[1 + index % cycle[0]] : noise(run[2], start + index);
                size_t size = encode(run[2], number, &scalar);
                if (fills) memcpy(at + run[0] + i * size, &scalar, size);
                else expect_scalar(at + run[0] + i * size, index, run[2], &scalar, size);
            }
}

void fill_noise(char *at, int64_t n, const int64_t *layout, int64_t start) { walk(1, at, n, layout, NULL, start); }
void fill_cycle(char *at, int64_t n, const int64_t *layout, const int64_t *cycle) { walk(1, at, n, layout, cycle, 0); }
void expect_noise(char *at, int64_t n, const int64_t *layout, int64_t start) { walk(0, at, n, layout, NULL, start); }
void expect_cycle(char *at, int64_t n, const int64_t *layout, const int64_t *cycle) { walk(0, at, n, layout, cycle, 0); }

void clear(char *memory, int64_t bytes) { memset(memory, UNTOUCHED, bytes); }

char *allocate(int64_t bytes) {
    char *memory = malloc(bytes);
    return memory ? memset(memory, UNTOUCHED, bytes) : NULL;
}

void expect_untouched(const char *memory, int64_t bytes) {
    int64_t at = 0;
    while (at < bytes && (unsigned char)memory[at] == UNTOUCHED) at++;
    if (at < bytes) mismatch("byte %lld was written, and lies outside the data", (long long)at);
}
