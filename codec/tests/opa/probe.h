/* Prints where members of Intel's structures lie on the wire, as a first bit and a bit count. */

#include <endian.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* On a big-endian host the structures are their own wire form, so have GCC lay them out as there. */
#undef __BYTE_ORDER
#define __BYTE_ORDER __BIG_ENDIAN
#pragma scalar_storage_order big-endian

#define IB_STACK_OPENIB
#include <iba/stl_pa_types.h>
#include <iba/stl_sa_types.h>
#include <iba/stl_sm_types.h>
#if __has_include(<iba/stl_pm.h>)
#include <iba/stl_pm.h>
#endif

static _Alignas(8) unsigned char wire[4096], zeros[sizeof wire];

static void print_cleared_bits(void)
{
	size_t first = 0, count = 0;

	for (size_t bit = 0; bit < 8 * sizeof wire; bit++)
		if (!(wire[bit / 8] & 0x80 >> bit % 8) && !count++)
			first = bit;
	printf("%zu %zu\n", first, count);
}

/* A bit-field has no offsetof, so clear the member and look. */
#define MEMBER(type, member)                              \
	memset(wire, 0xff, sizeof wire);                  \
	((type *)wire)->member = ((type *)zeros)->member; \
	print_cleared_bits();

#define ARRAY(type, member) \
	printf("%zu %zu\n", 8 * offsetof(type, member), 8 * sizeof ((type *)0)->member);

#define WHOLE(type) printf("0 %zu\n", 8 * sizeof(type));
