/* A LAYOUT is an extent, and then an offset, a count and a kind for each run of scalars within it. The scalars
 * get their numbers from a CYCLE, or from noise that starts at a given place. Reals count in sixteenths. */
enum kind { INT8 = 1, INT16 = 2, INT32 = 4, INT64 = 8, BOOL, FLOAT, DOUBLE, LONG_DOUBLE, TRUTH_OF = 16 };
#define CYCLE(...) (int64_t[]){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), __VA_ARGS__}
#define LAYOUT CYCLE

char *allocate(int64_t bytes);
void clear(char *memory, int64_t bytes); /* Makes it untouched. */
void fill_noise(char *at, int64_t scalars, const int64_t *layout, int64_t start);
void fill_cycle(char *at, int64_t scalars, const int64_t *layout, const int64_t *cycle);
/* These clear what they have looked at, so that in the end all memory must be untouched. */
void expect_noise(char *at, int64_t scalars, const int64_t *layout, int64_t start);
void expect_cycle(char *at, int64_t scalars, const int64_t *layout, const int64_t *cycle);
void expect_untouched(const char *memory, int64_t bytes);
