/*
 * Sends, through libibmad, requests for which infiniband-diags has no tool:
 *
 *   request join MGID MASK [MTU]   join a multicast group, giving the fields in MASK
 *   request leave MGID MASK        leave it
 *   request tree LID PORT [0|1]    print, and perhaps set, whether a port is in the tree of MLID 0xc000
 *   request set LID ID MODIFIER    set a table of a port
 */
#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/mad.h>
#include <infiniband/umad_sa_mcm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int join_or_leave(struct ibmad_port *port, int method, const char *mgid, uint64_t mask, int mtu)
{
	union {
		struct umad_sa_mcmember_record record;
		uint8_t bytes[IB_MAD_SIZE];
	} data = { .bytes = { 0 } };
	ib_portid_t self = { 0 }, sa = { 0 };
	int number;

	if (inet_pton(AF_INET6, mgid, data.record.mgid) != 1 ||
	    ib_resolve_self_via(&self, &number, &data.record.portgid, port) < 0 ||
	    ib_resolve_smlid_via(&sa, 0, port) < 0)
		return -1;
	data.record.qkey = htobe32(0x0b1b);
	data.record.pkey = htobe16(0xffff);
	data.record.mtu = umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY, mtu);
	data.record.scope_state = UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER;

	ib_sa_call_t call = { .attrid = IB_SA_ATTR_MCRECORD, .method = method, .mask = mask };
	if (!sa_rpc_call(port, &data, &sa, &call, 0))
		return -1;
	printf("%s: MLID 0x%x\n", method == IB_MAD_METHOD_SET ? "joined" : "left",
	       be16toh(data.record.mlid));
	return 0;
}

static int tree(struct ibmad_port *port, int lid, unsigned number, const char *value)
{
	uint16_t masks[IB_SMP_DATA_SIZE / 2] = { 0 }, bit = htobe16(1 << number % 16);
	unsigned modifier = number / 16 << 28;
	ib_portid_t target = { .lid = lid };

	if (!smp_query_via(masks, &target, IB_ATTR_MULTICASTFORWTBL, modifier, 0, port))
		return -1;
	printf("in the tree: %d\n", !!(masks[0] & bit));
	if (!value)
		return 0;
	masks[0] = atoi(value) ? masks[0] | bit : masks[0] & ~bit;
	return smp_set_via(masks, &target, IB_ATTR_MULTICASTFORWTBL, modifier, 0, port) ? 0 : -1;
}

static int set(struct ibmad_port *port, int lid, unsigned attribute, unsigned modifier)
{
	uint8_t table[IB_SMP_DATA_SIZE] = { 0x01, 0x23, 0x45, 0x67, 0x01, 0x23, 0x45, 0x67 };
	ib_portid_t target = { .lid = lid };
	int status = 0;
	uint8_t *answer = smp_set_status_via(table, &target, attribute, modifier, 0, &status, port);

	printf("status 0x%04x\n", status);
	return answer ? 0 : -1;
}

int main(int argc, char **argv)
{
	int classes[] = { IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_SA_CLASS };
	struct ibmad_port *port = argc < 4 ? NULL : mad_rpc_open_port(NULL, 0, classes, 3);

	if (!port)
		return 2;
	madrpc_show_errors(1);
	unsigned long long number = strtoull(argv[3], NULL, 0);
	unsigned last = argc > 4 ? strtoul(argv[4], NULL, 0) : 0;
	int result;

	if (!strcmp(argv[1], "join"))
		result = join_or_leave(port, IB_MAD_METHOD_SET, argv[2], number, last);
	else if (!strcmp(argv[1], "leave"))
		result = join_or_leave(port, IB_MAD_METHOD_DELETE, argv[2], number, last);
	else if (!strcmp(argv[1], "tree"))
		result = tree(port, atoi(argv[2]), number, argv[4]);
	else
		result = set(port, atoi(argv[2]), number, last);
	mad_rpc_close_port(port);
	return result < 0;
}
