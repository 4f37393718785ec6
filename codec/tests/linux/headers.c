/* Prints Linux's structures and constants as its own headers lay them out. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#ifdef LIBRARY /* libibumad's header and the kernel's declare some of the same names. */
#include <infiniband/umad.h>
#else
#include <linux/netlink.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_netlink.h>
#include <rdma/rdma_user_ioctl.h>
#endif

static void dump(const char *name, const void *bytes, size_t len)
{
	printf("%s ", name);
	for (size_t at = 0; at < len; at++)
		printf("%02x", ((const unsigned char *)bytes)[at]);
	printf("\n");
}

#define DUMP(value) dump(#value, &value, sizeof value)
#define SHOW(constant) printf(#constant " %u\n", (unsigned)constant);

#define REGISTRATION(user_rmpp)                                                \
	.mgmt_class = 0x33, .mgmt_class_version = 2, .flags = user_rmpp,       \
	.method_mask = { 1 << 1 | 1 << 2, 1 << (0x45 - 64) }, .oui = 0x123456, \
	.rmpp_version = 1

#define HEADER                                                                 \
	.id = 1, .status = 2, .timeout_ms = 3, .retries = 4, .length = 5,      \
	.qpn = htonl(6), .qkey = htonl(7), .lid = htons(8), .sl = 9,           \
	.path_bits = 10, .grh_present = 11, .gid_index = 12, .hop_limit = 13,  \
	.traffic_class = 14, .gid = "0123456789abcde", .flow_label = htonl(15)

int main(void)
{
#ifdef LIBRARY
	static struct umad_reg_attr attr = { REGISTRATION(UMAD_USER_RMPP) };
	DUMP(attr);
#else
	struct ib_user_mad_hdr header = { HEADER, .pkey_index = 16 };
	struct ib_user_mad_hdr_old old_header = { HEADER };
	struct ib_user_mad_reg_req2 request = { REGISTRATION(IB_USER_MAD_USER_RMPP), .qpn = 1 };
	static struct ib_user_mad_reg_req old_request = {
		.method_mask = { 1 << 1 | 1 << 2, 1 << (0x45 - 64) }, .qpn = 1, .mgmt_class = 0x33,
		.mgmt_class_version = 2, .oui = { 0x12, 0x34, 0x56 }, .rmpp_version = 1
	};
	DUMP(old_request);
	DUMP(header);
	DUMP(old_header);
	DUMP(request);
	CONSTANTS
#endif
}
