/* The part of libibumad's interface that mock.c provides, so that no package is needed. */
#include <stddef.h>
#include <stdint.h>

struct umad {
	uint32_t agent, status, timeout, retries, length, qpn, qkey;
	uint16_t lid;
	uint8_t sl, path_bits, grh_present, gid_index, hop_limit, traffic_class, gid[16];
	uint32_t flow_label;
	uint16_t pkey_index;
	uint8_t reserved[6], mad[];
};

struct umad_port {
	char ca_name[20];
	int number;
	unsigned base_lid, lmc, sm_lid, sm_sl, state, phys_state, rate, capmask;
	uint64_t gid_prefix, guid;
	unsigned pkeys_size;
	uint16_t *pkeys;
	char link_layer[20];
};

struct umad_reg_attr {
	uint8_t mgmt_class, version;
	uint32_t flags;
	uint64_t methods[2];
	uint32_t oui;
	uint8_t rmpp_version;
};

/* A send to the first fails, and one to the second times out. */
enum { REFUSING_LID = 98, SILENT_LID = 99 };

int umad_open_port(const char *ca, int number);
int umad_register(int fd, int mgmt_class, int version, uint8_t rmpp, long *methods);
int umad_register2(int fd, struct umad_reg_attr *request, uint32_t *agent);
int umad_send(int fd, int agent, void *umad, int len, int timeout, int retries);
int umad_recv(int fd, void *umad, int *len, int timeout);
