/* Has no probes of its own. On a line of input it opens the library that its argument names, and
 * runs the puppet in it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    char line[16];
    puts("ready");
    fflush(stdout);
    if (argc < 2 || !fgets(line, sizeof line, stdin))
        return 0;
    int (*serve)(void);
    *(void **)&serve = dlsym(dlopen(argv[1], RTLD_NOW), "puppet_serve");
    puts("ok");
    fflush(stdout);
    return serve();
}
