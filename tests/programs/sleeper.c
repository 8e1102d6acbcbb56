/* Linked statically, so that no tracer can be loaded into it. */
#include <unistd.h>

int main(void) { return usleep(600000); }
