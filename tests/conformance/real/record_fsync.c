// Preloaded into each Kafka server. Whatever it syncs is copied to $KSIM_SYNCED/<inode>: a file's
// bytes, or a directory's entries as "<inode> <d|f> <name>" lines. storage.py rebuilds a node's disk
// from these copies after a power loss.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// A copy that silently failed would later look like data that Kafka never synced.
static void require(int condition) {
  if (!condition) {
    perror("record_fsync");
    abort();
  }
}

static void copy_entries(int from, int to) {
  DIR* directory = fdopendir(from);
  require(directory != NULL);
  for (struct dirent* entry; (entry = readdir(directory)) != NULL;) {
    char kind = entry->d_type == DT_DIR ? 'd' : 'f';
    require(dprintf(to, "%ju %c %s\n", (uintmax_t)entry->d_ino, kind, entry->d_name) > 0);
  }
  closedir(directory);
}

static void copy_bytes(int from, int to) {
  ssize_t copied;
  while ((copied = sendfile(to, from, NULL, INT_MAX)) > 0) {
  }
  require(copied == 0);
  close(from);
}

static void record(int fd) {
  const char* synced = getenv("KSIM_SYNCED");
  struct stat status;
  if (synced == NULL || fstat(fd, &status) != 0) return;

  char source[PATH_MAX], draft[PATH_MAX], copy[PATH_MAX];
  snprintf(source, sizeof source, "/proc/self/fd/%d", fd);  // fd itself may be write-only
  snprintf(draft, sizeof draft, "%s/draft-%d", synced, gettid());
  snprintf(copy, sizeof copy, "%s/%ju", synced, (uintmax_t)status.st_ino);
  int from = open(source, O_RDONLY);
  int to = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  require(from >= 0 && to >= 0);
  (S_ISDIR(status.st_mode) ? copy_entries : copy_bytes)(from, to);
  close(to);
  require(rename(draft, copy) == 0);
}

int fsync(int fd) {
  record(fd);
  return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fd) {
  record(fd);
  return (int)syscall(SYS_fdatasync, fd);
}
