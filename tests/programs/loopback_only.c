/* Preloaded into Slurm and mpirun, which would listen on every interface: binds them to loopback.
 */
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Under another name, since the C library's declaration of bind differs between its versions. */
__attribute__((visibility("default"))) int bind_to_loopback(int socket,
                                                            const struct sockaddr* address,
                                                            socklen_t size) __asm__("bind");

int bind_to_loopback(int socket, const struct sockaddr* address, socklen_t size) {
  if (address->sa_family == AF_INET) {
    struct sockaddr_in local = *(const struct sockaddr_in*)address;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, socket, &local, sizeof local);
  }
  if (address->sa_family == AF_INET6) {
    struct sockaddr_in6 local = *(const struct sockaddr_in6*)address;
    local.sin6_addr = in6addr_loopback;
    return (int)syscall(SYS_bind, socket, &local, sizeof local);
  }
  return (int)syscall(SYS_bind, socket, address, size);
}
