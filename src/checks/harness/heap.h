/* While it is on, glibc fills new and freed blocks, so bytes that nobody wrote are the same in each run. */
void poison_heap(int is_on);
