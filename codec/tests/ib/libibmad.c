/* Prints a range of libibmad's fields, each as its name and its value in hex.
 * Usage: libibmad FIRST LAST HEX..., with an empty line after the fields of each HEX. */
#include <infiniband/mad.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_field(uint8_t *data, enum MAD_FIELDS field)
{
	union {
		uint32_t u32;
		uint64_t u64;
		uint8_t bytes[IB_MAD_SIZE];
	} over_zeros = {.bytes = {0}}, over_ones;
	size_t size = 0;

	/* The library does not tell a field's width, but writes only that much. */
	memset(&over_ones, 0xff, sizeof over_ones);
	mad_decode_field(data, field, &over_zeros);
	mad_decode_field(data, field, &over_ones);
	while (size < IB_MAD_SIZE && over_zeros.bytes[size] == over_ones.bytes[size])
		size++;

	printf("%s ", mad_field_name(field));
	if (size == 4)
		printf("%" PRIx32, over_zeros.u32);
	else if (size == 8)
		printf("%" PRIx64, over_zeros.u64);
	else
		for (size_t i = 0; i < size; i++)
			printf("%02x", over_zeros.bytes[i]);
	putchar('\n');
}

int main(int argc, char **argv)
{
	for (int arg = 3; arg < argc; arg++) {
		uint8_t data[IB_MAD_SIZE] = {0};

		for (size_t i = 0; i < IB_MAD_SIZE && argv[arg][2 * i]; i++)
			sscanf(argv[arg] + 2 * i, "%2hhx", &data[i]);
		/* Markers between the fields have no name. */
		for (int field = atoi(argv[1]); field <= atoi(argv[2]); field++)
			if (*mad_field_name(field))
				print_field(data, field);
		putchar('\n');
	}
}
