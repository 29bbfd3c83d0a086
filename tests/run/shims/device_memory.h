/* The stand-in GPU's memory. A device address faults when touched; its bytes lie one ARENA further on, and that
 * is also the address of managed memory. */
#include <stdint.h>

#define DEVICE_BASE ((intptr_t)0x2000000000)
#define ARENA ((intptr_t)1 << 32)

static int is_on_device(intptr_t address) { return address >= DEVICE_BASE && address < DEVICE_BASE + ARENA; }
static int is_managed(intptr_t address) { return is_on_device(address - ARENA); }
static int is_from_driver(intptr_t address) { return is_on_device(address) || is_managed(address); }

static intptr_t reachable(intptr_t address) { return is_on_device(address) ? address + ARENA : address; }
