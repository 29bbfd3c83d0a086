/* The stand-in GPU's memory. Its addresses fault when touched; the bytes lie one ARENA further on. */
#include <stdint.h>

#define DEVICE_BASE ((intptr_t)0x2000000000)
#define ARENA ((intptr_t)1 << 32)

static int is_on_device(intptr_t address) { return address >= DEVICE_BASE && address < DEVICE_BASE + ARENA; }

static intptr_t reachable(intptr_t address) { return is_on_device(address) ? address + ARENA : address; }
