/* Starts a thread with a small stack, and prints its own name and arguments. With TLS_BYTES, this
 * is instead a library with so much static TLS, as jemalloc and the sanitizers have. With
 * PRIVATE_TLS too, its TLS need not be static. */
#ifdef TLS_BYTES

#ifdef PRIVATE_TLS
static __thread char reserve[TLS_BYTES];
#else
__thread char reserve[TLS_BYTES] __attribute__((tls_model("initial-exec")));
#endif
char* own_reserve(void) { return reserve; }

#else

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void* do_nothing(void* argument) { return argument; }

int main(int argc, char** argv) {
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  printf("%s", name);
  for (int i = 0; i < argc; ++i) printf(" %s", argv[i]);
  pthread_attr_t small;
  pthread_t thread = 0;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  printf(" %d\n", pthread_create(&thread, &small, do_nothing, NULL));
  return 0;
}

#endif
