/* A libibumad program that does what each of its arguments says, and aborts if a call misbehaves. */
#include "umad.h"
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int fd, agent;
static volatile sig_atomic_t interrupts;

static void count(int signal)
{
	interrupts++;
}

/* A Get for LID 7, whose bytes from 56 on count up. */
static struct umad *get(int base_version, int mgmt_class, int len)
{
	struct umad *umad = calloc(1, sizeof *umad + len);

	*umad = (struct umad){ .qpn = htonl(1), .qkey = htonl(0x80010000), .lid = htons(7) };
	memcpy(umad->mad, (uint8_t[]){ base_version, mgmt_class, base_version, 1, [17] = 0x12 }, 18);
	for (int i = 56; i < len; i++)
		umad->mad[i] = i - 56;
	return umad;
}

static void exchange(int port, int from, struct umad *umad, int len)
{
	assert(umad_send(port, from, umad, len, 100, 0) == 0 && errno == 0);
	assert(umad_recv(port, umad, &len, 100) == from && errno == 0);
	free(umad);
}

static void *many(void *times)
{
	for (long i = 0; i < (long)times; i++)
		exchange(fd, agent, get(1, 4, 256), 256);
	return NULL;
}

static void act(const char *verb)
{
	struct umad *umad = get(1, 4, 256);

	if (atol(verb)) {
		many((void *)atol(verb));
	} else if (!strcmp(verb, "global")) {
		umad->sl = 3, umad->path_bits = 1, umad->pkey_index = 1, umad->grh_present = 1, umad->hop_limit = 9;
		inet_pton(AF_INET6, "fe80::7", umad->gid);
		exchange(fd, agent, umad, 64);
	} else if (!strcmp(verb, "careless")) {
		umad->qkey = 0, umad->path_bits = 0x13, umad->pkey_index = 2, umad->qpn = htonl(0xff000001);
		exchange(fd, agent, umad, 256);
		umad = get(1, 1, 256);
		umad->qkey = htonl(0x1234);
		assert(umad_send(fd, agent, umad, 256, 0, 0) == 0);
	} else if (!strcmp(verb, "aliases")) {
		for (int i = 0; i < 4; i++) {
			umad = get(1, 4, 256);
			umad->grh_present = 1, umad->gid_index = (int[]){ 2, 2, 3, 0 }[i];
			inet_pton(AF_INET6, "fe80::7", umad->gid);
			exchange(fd, agent, umad, 256);
		}
	} else if (!strncmp(verb, "on=", 3)) {
		fd = umad_open_port(verb + 3, 1);
	} else if (!strcmp(verb, "silent")) {
		umad->lid = htons(SILENT_LID);
		exchange(fd, agent, umad, 256);
	} else if (!strcmp(verb, "refused")) {
		umad->lid = htons(REFUSING_LID);
		assert(umad_send(fd, agent, umad, 256, 100, 0) == -ENOMEM && errno == ENOMEM);
	} else if (!strcmp(verb, "table") || !strcmp(verb, "huge")) {
		int len = 56 + (*verb == 't' ? 300000 : 600000);

		umad = get(1, 3, len);
		umad->mad[26] = 1;
		exchange(fd, umad_register(fd, 3, 2, 1, NULL), umad, len);
	} else if (!strcmp(verb, "segment")) {
		uint32_t own;

		umad_register2(fd, &(struct umad_reg_attr){ .mgmt_class = 3, .flags = 1, .rmpp_version = 1 }, &own);
		umad = get(1, 3, 256);
		memcpy(umad->mad + 24, (uint8_t[]){ 1, 1, 1, 0, 0, 0, 0, 5 }, 8);
		exchange(fd, own, umad, 256);
	} else if (!strcmp(verb, "omni-path")) {
		exchange(fd, agent, get(0x80, 4, 42), 42);
		exchange(fd, agent, umad, 256);
		umad = get(0x80, 4, 2048);
		umad->grh_present = 1;
		inet_pton(AF_INET6, "fe80::6:6a00:12:3456", umad->gid);
		exchange(fd, agent, umad, 2048);
	} else if (!strcmp(verb, "crowd")) {
		pid_t child = fork();
		pthread_t threads[4];
		int status;

		for (int i = 3; i < 100; i++)
			close(i);
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, many, (void *)250);
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
		if (!child)
			exit(0);
		assert(wait(&status) == child && status == 0);
	} else if (!strcmp(verb, "daemon")) {
		assert(daemon(0, 0) == 0);
		usleep(200000);
	} else if (!strcmp(verb, "interrupts")) {
		signal(SIGINT, count);
		act("ready");
		while (!interrupts)
			usleep(1000);
		usleep(200000);
		printf("%d\n", interrupts);
	} else if (!strcmp(verb, "read")) {
		getchar();
	} else {
		puts(verb);
		fflush(stdout);
	}
}

int main(int argc, char **argv)
{
	errno = 0;
	fd = umad_open_port("mlx5_0", 1);
	assert(errno == 0);
	agent = umad_register(fd, 4, 1, 0, NULL);
	for (int i = 1; i < argc; i++)
		act(argv[i]);
	return 0;
}
