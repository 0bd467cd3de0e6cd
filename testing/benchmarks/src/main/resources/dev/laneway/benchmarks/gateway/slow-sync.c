/* A library for LD_PRELOAD that adds DELAY_MICROS to each fsync and fdatasync. */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int sync_with_delay(long system_call, int descriptor) {
  struct timespec remaining = {0, DELAY_MICROS * 1000L};
  while (nanosleep(&remaining, &remaining) != 0 && errno == EINTR) {
  }
  return syscall(system_call, descriptor);
}

int fsync(int descriptor) { return sync_with_delay(SYS_fsync, descriptor); }

int fdatasync(int descriptor) { return sync_with_delay(SYS_fdatasync, descriptor); }
