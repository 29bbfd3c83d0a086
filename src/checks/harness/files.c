void save_file(const char *contents, int64_t bytes) {
    FILE *file = fopen(scratch, "wb");
    if (!file || (int64_t)fwrite(contents, 1, bytes, file) != bytes || fclose(file)) machine_failure(scratch);
}

void load_file(char *contents, int64_t bytes) {
    FILE *file = fopen(scratch, "rb");
    if (!file) machine_failure(scratch);
    clear(contents, bytes);
    int64_t length = fread(contents, 1, bytes, file);
    while (fgetc(file) != EOF) length++;
    if (ferror(file) || fclose(file)) machine_failure(scratch);
    expect_number("the length of the file", length, bytes);
}
