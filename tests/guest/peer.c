/* Both ends of a vendor class on RoCE, through libibumad.
 *
 *   peer DEVICE             answers requests
 *   peer DEVICE OWN OTHER   asks, for each line "ATTRIBUTE COUNT" of its input, and prints how many
 *                           answers came and the length of the last. The addresses are GIDs.
 */
#include <arpa/inet.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLASS = 0x30, MAD_LEN = 256, HEADERS_LEN = 40, TABLE_LEN = 1000, WINDOW = 16 };
/* What a request gets: one MAD, no answer, or a table by RMPP. */
enum { ECHO = 0x10, SILENCE = 0x11, TABLE = 0x12 };

static uint8_t oui[3] = {0x00, 0x14, 0x05};
static int port, agent;
static void *umad;
static struct umad_vendor_packet *mad;

static void check(int result, const char *what) {
    if (result < 0) {
        fprintf(stderr, "peer: %s: %s\n", what, strerror(-result));
        exit(1);
    }
}

static int receive(void) {
    int len = HEADERS_LEN + TABLE_LEN;
    check(umad_recv(port, umad, &len, -1), "receive");
    return len;
}

static void serve(void) {
    for (;;) {
        receive();
        int attribute = ntohs(mad->mad_hdr.attr_id);
        if (attribute == SILENCE || umad_status(umad))
            continue;
        mad->mad_hdr.method = UMAD_METHOD_GET_RESP;
        int len = attribute == TABLE ? HEADERS_LEN + TABLE_LEN : MAD_LEN;
        mad->rmpp_hdr.rmpp_rtime_flags = attribute == TABLE ? UMAD_RMPP_FLAG_ACTIVE : 0;
        for (int at = HEADERS_LEN; at < len; at++)
            ((uint8_t *)mad)[at] = at % 251;
        check(umad_send(port, agent, umad, len, 0, 3), "answer");
    }
}

static int gid_index(const char *device, const char *own) {
    struct in6_addr wanted, found;
    inet_pton(AF_INET6, own, &wanted);
    for (int index = 0;; index++) {
        char text[128];
        snprintf(text, sizeof text, "/sys/class/infiniband/%s/ports/1/gids/%d", device, index);
        FILE *file = fopen(text, "r");
        check(file && fscanf(file, "%127s", text) == 1 ? 0 : -2, own);
        fclose(file);
        if (inet_pton(AF_INET6, text, &found) && !memcmp(&found, &wanted, sizeof found))
            return index;
    }
}

static void request(int attribute, int own, const char *other) {
    static uint32_t tid;
    memset(umad, 0, umad_size() + MAD_LEN);
    umad_set_addr(umad, 0, 1, 0, UMAD_QKEY);
    ib_mad_addr_t *address = umad_get_mad_addr(umad);
    address->grh_present = 1, address->gid_index = own, address->hop_limit = 64;
    inet_pton(AF_INET6, other, address->gid);
    mad->mad_hdr = (struct umad_hdr){.base_version = 1, .mgmt_class = CLASS, .class_version = 1,
        .method = UMAD_METHOD_GET, .tid = htobe64(++tid), .attr_id = htons(attribute)};
    memcpy(mad->oui, oui, sizeof oui);
    memset(mad->data, tid, sizeof mad->data);
    /* The short timeout is below that which tells a resend from a copy on the wire. */
    check(umad_send(port, agent, umad, MAD_LEN, attribute == SILENCE ? 5 : 20000, 2), "ask");
}

int main(int argc, char **argv) {
    long get[16 / sizeof(long)] = {1 << UMAD_METHOD_GET};
    check(port = umad_open_port(argv[1], 1), argv[1]);
    check(agent = umad_register_oui(port, CLASS, UMAD_RMPP_VERSION, oui, argc == 2 ? get : NULL), "register");
    umad = calloc(1, umad_size() + HEADERS_LEN + TABLE_LEN);
    mad = umad_get_mad(umad);
    setlinebuf(stdout);
    puts("ready");
    if (argc == 2)
        serve();
    int own = gid_index(argv[1], argv[2]), attribute, count;
    while (scanf("%x %d", &attribute, &count) == 2) {
        int sent = 0, answers = 0, len = 0;
        for (int ended = 0; ended < count; ended++) {
            for (; sent < count && sent < ended + WINDOW; sent++)
                request(attribute, own, argv[3]);
            len = receive();
            answers += umad_status(umad) == 0;
        }
        printf("%d %d\n", answers, len);
    }
}
