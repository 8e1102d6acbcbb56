#include "linux/blocking_calls.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <array>

namespace gpulife {
namespace {

constexpr std::array blocking_calls = std::to_array<BlockingCall>({
    {SYS_read, Blocked::file, Operand::descriptor, "read"},
    {SYS_readv, Blocked::file, Operand::descriptor, "read"},
    {SYS_pread64, Blocked::file, Operand::descriptor, "read"},
    {SYS_preadv, Blocked::file, Operand::descriptor, "read"},
    {SYS_write, Blocked::file, Operand::descriptor, "write"},
    {SYS_writev, Blocked::file, Operand::descriptor, "write"},
    {SYS_pwrite64, Blocked::file, Operand::descriptor, "write"},
    {SYS_fsync, Blocked::file, Operand::descriptor, "write"},
    {SYS_fdatasync, Blocked::file, Operand::descriptor, "write"},
    {SYS_fstat, Blocked::file, Operand::descriptor},
    {SYS_getdents64, Blocked::file, Operand::descriptor},
    {SYS_ioctl, Blocked::file, Operand::descriptor, "ioctl"},
    {SYS_openat, Blocked::file, Operand::path_at, "open"},
    {SYS_newfstatat, Blocked::file, Operand::path_at},
    {SYS_statx, Blocked::file, Operand::path_at},
    {SYS_faccessat, Blocked::file, Operand::path_at},
    {SYS_readlinkat, Blocked::file, Operand::path_at},
    {SYS_mkdirat, Blocked::file, Operand::path_at},
    {SYS_unlinkat, Blocked::file, Operand::path_at},
    {SYS_execve, Blocked::file, Operand::path},
    {SYS_flock, Blocked::file_lock, Operand::descriptor, "file lock"},
    {SYS_fcntl, Blocked::file_lock, Operand::descriptor, "file lock"},
    {SYS_wait4, Blocked::child, Operand::pid, "child"},
    {SYS_waitid, Blocked::child, Operand::second_is_pid, "child"},
    {SYS_nanosleep, Blocked::sleep, Operand::none, "sleep"},
    {SYS_clock_nanosleep, Blocked::sleep, Operand::none, "sleep"},
    {SYS_futex, Blocked::thread, Operand::none, "futex"},
    {SYS_ppoll, Blocked::poll, Operand::none, "poll"},
    {SYS_pselect6, Blocked::poll, Operand::none, "poll"},
    {SYS_epoll_pwait, Blocked::poll, Operand::none, "poll"},
    {SYS_rt_sigsuspend, Blocked::poll},
    {SYS_rt_sigtimedwait, Blocked::poll},
    {SYS_connect, Blocked::network, Operand::descriptor, "connect"},
    {SYS_accept, Blocked::network},
    {SYS_accept4, Blocked::network},
    {SYS_recvfrom, Blocked::network, Operand::descriptor, "read"},
    {SYS_recvmsg, Blocked::network, Operand::descriptor, "read"},
    {SYS_sendto, Blocked::network, Operand::descriptor, "write"},
#ifdef SYS_open  // Newer processors have only the calls above.
    {SYS_open, Blocked::file, Operand::path, "open"},
    {SYS_stat, Blocked::file, Operand::path},
    {SYS_lstat, Blocked::file, Operand::path},
    {SYS_access, Blocked::file, Operand::path},
    {SYS_readlink, Blocked::file, Operand::path},
    {SYS_mkdir, Blocked::file, Operand::path},
    {SYS_unlink, Blocked::file, Operand::path},
    {SYS_rename, Blocked::file, Operand::path},
    {SYS_vfork, Blocked::child, Operand::none, "child"},
    {SYS_poll, Blocked::poll, Operand::none, "poll"},
    {SYS_select, Blocked::poll, Operand::none, "poll"},
    {SYS_epoll_wait, Blocked::poll, Operand::none, "poll"},
#endif
});

}  // namespace

BlockingCall blocking_call(long number) {
  const auto* known = std::ranges::find(blocking_calls, number, &BlockingCall::number);
  return known == blocking_calls.end() ? BlockingCall{number} : *known;
}

}  // namespace gpulife
