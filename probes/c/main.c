/* Linked with a snippet, which may have a main of its own. */
__attribute__((weak)) int main(void) { return 0; }
