/*
 * A libibumad whose port has LIDs 4 and 5, and on which each thread receives what it sent as a response.
 * What a process would read in /sys/class/infiniband, it reads in ./sys/class/infiniband.
 */
#define _GNU_SOURCE
#include "umad.h"
#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static __thread struct umad *sent;
static __thread int sent_len;
static int ports, agents;

static const char *moved(const char *path) { return path + (strstr(path, "/sys/class/infiniband/") == path); }
ssize_t readlink(const char *path, char *to, size_t len) { return readlinkat(AT_FDCWD, moved(path), to, len); }
int open64(const char *path, int flags, ...) { return openat(AT_FDCWD, moved(path), flags, 0600); }

size_t umad_size(void) { return sizeof(struct umad); }
int umad_get_pkey(void *umad) { return ((struct umad *)umad)->pkey_index; }
int umad_open_port(const char *ca, int number) { return 100 + ports++; }
int umad_register(int fd, int mgmt_class, int version, uint8_t rmpp, long *methods) { return agents++; }
int umad_register2(int fd, struct umad_reg_attr *request, uint32_t *agent) { *agent = agents++; return 0; }
int umad_release_port(struct umad_port *port) { return 0; }

int umad_get_port(const char *ca, int number, struct umad_port *port)
{
	static uint16_t pkeys[] = { 0xffff, 0x8010, 0 };

	*port = (struct umad_port){ .number = number, .base_lid = 4, .lmc = 1, .pkeys_size = 3, .pkeys = pkeys,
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
