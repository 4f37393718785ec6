/* Nanoseconds that libibmad takes to decode and to encode every field of a PortInfo. */
#include <infiniband/mad.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 1000000 };

static uint8_t port_info[IB_SMP_DATA_SIZE];
static uint64_t values[IB_FIELD_LAST_];

static double time_fields(void (*code)(uint8_t *, enum MAD_FIELDS, void *))
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int round = 0; round < ROUNDS; round++) {
		for (int field = IB_PORT_FIRST_F; field < IB_PORT_LAST_F; field++)
			code(port_info, field, &values[field]);
		for (int field = IB_PORT_CAPMASK2_F; field < IB_PORT_LINK_SPEED_EXT_LAST_F; field++)
			code(port_info, field, &values[field]);
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / ROUNDS;
}

int main(void)
{
	for (int index = 0; index < IB_SMP_DATA_SIZE; index++)
		port_info[index] = index * 37 + 11;
	printf("%.0f ", time_fields(mad_decode_field));
	printf("%.0f\n", time_fields(mad_encode_field));
	return 0;
}
