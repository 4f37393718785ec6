/* Runs the main of a shared object, as a program with plug-ins would: outside the global scope. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
	int (*run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");

	return run(argc - 1, argv + 1);
}
