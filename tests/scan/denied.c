/* Preloaded, it refuses the umad files as the kernel does to a user other than root. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

int open(const char *path, int flags, int mode)
{
	int (*next)(const char *, int, int) = dlsym(RTLD_NEXT, "open");

	if (strstr(path, "/dev/infiniband/umad") != path)
		return next(path, flags, mode);
	errno = EACCES;
	return -1;
}
