static const int64_t *operand_layout;

void set_operand_layout(const int64_t *layout) { operand_layout = layout; }

static void combine(char *in, char *inout, int count, uint32_t (*operation)(uint32_t, uint32_t)) {
    for (; count > 0; count--, in += operand_layout[1], inout += operand_layout[1])
        for (const int64_t *run = operand_layout + 2; run < operand_layout + operand_layout[0]; run += 3)
            for (int64_t i = 0; i < run[1]; i++) {
                uint32_t *left = (uint32_t *)(in + run[0]) + i, *right = (uint32_t *)(inout + run[0]) + i;
                *right = operation(*left, *right);
            }
}

static uint32_t sum(uint32_t left, uint32_t right) { return left + right; }

/* The halves are the a and b of x -> a x + b. Doing one after the other is associative and not commutative. */
static uint32_t composition(uint32_t left, uint32_t right) {
    return (left >> 16) * (right >> 16) << 16 | ((left * (right >> 16) + right) & 0xffff);
}

void add(void *in, void *inout, int *count, MPI_Datatype *type) { (void)type, combine(in, inout, *count, sum); }
void compose(void *in, void *inout, int *count, MPI_Datatype *type) { (void)type, combine(in, inout, *count, composition); }
