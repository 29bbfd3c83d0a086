#define TEST(call) TRY(call) /* A call that the check is about. */
#define EXPECT_TEXT(actual, expected) expect_text(#actual, actual, expected)

static inline void expect_text(const char *what, const char *actual, const char *expected) {
    if (strcmp(actual, expected)) mismatch("%s: expected \"%s\", actual \"%s\"", what, expected, actual);
}

void absent(const char *reason);  /* There is nothing to judge here. */
void observe(const char *remark); /* What the library does where the standard leaves a choice. */
void excuse(const char *reason);  /* Until the reason is NULL again, a crash or a hang is not the library's. */

/* What to spawn. The new processes run the same check. */
extern char *program, **program_arguments;
