/* A libibumad whose port has LID 4, and on which each thread receives what it sent as a response. */
#include "umad.h"
#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static __thread struct umad *sent;
static __thread int sent_len;
static int ports, agents;

size_t umad_size(void) { return sizeof(struct umad); }
int umad_get_pkey(void *umad) { return ((struct umad *)umad)->pkey_index; }
int umad_open_port(const char *ca, int number) { return 100 + ports++; }
int umad_register(int fd, int mgmt_class, int version, uint8_t rmpp, long *methods) { return agents++; }
int umad_register2(int fd, struct umad_reg_attr *request, uint32_t *agent) { *agent = agents++; return 0; }
int umad_release_port(struct umad_port *port) { return 0; }

int umad_get_port(const char *ca, int number, struct umad_port *port)
{
	static uint16_t pkeys[] = { 0xffff, 0x8010 };

	*port = (struct umad_port){ .number = number, .base_lid = 4, .pkeys_size = 2, .pkeys = pkeys,
				    .gid_prefix = htobe64(0xfe80ull << 48), .guid = htobe64(4) };
	strcpy(port->ca_name, ca);
	errno = ENOENT;
	return 0;
}

int umad_send(int fd, int agent, void *umad, int len, int timeout, int retries)
{
	if (ntohs(((struct umad *)umad)->lid) == REFUSING_LID)
		return -(errno = ENOMEM);
	sent = memcpy(realloc(sent, umad_size() + len), umad, umad_size() + len);
	sent->agent = agent;
	sent_len = len;
	return errno = 0;
}

int umad_recv(int fd, void *umad, int *len, int timeout)
{
	if (ntohs(sent->lid) == SILENT_LID)
		sent->status = ETIMEDOUT;
	else
		sent->mad[3] |= 0x80;
	memcpy(umad, sent, umad_size() + sent_len);
	*len = sent_len;
	errno = 0;
	return sent->agent;
}
