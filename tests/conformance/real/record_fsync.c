// Preloaded into each Kafka server, to keep in $KSIM_SYNCED/<inode> what a power loss would leave of the
// tree at $KSIM_LOGS: a file's bytes, or a directory's entries as "<inode> <d|f> <name>" lines. storage.py
// rebuilds the disk from these copies. As with the journal of ext4 or XFS, an fsync makes durable the file's
// own bytes, and every earlier creation, rename, removal and truncation.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t recording = PTHREAD_MUTEX_INITIALIZER;

// A copy that silently failed would later look like data that Kafka never synced.
static void require(int condition) {
  if (!condition) {
    perror("record_fsync");
    abort();
  }
}

static void name_copy(char path[PATH_MAX], ino_t inode, const char* suffix) {
  snprintf(path, PATH_MAX, "%s/%ju%s", getenv("KSIM_SYNCED"), (uintmax_t)inode, suffix);
}

// A kill can land at any moment, so a copy is written aside and then renamed.
static int begin_copy(ino_t inode) {
  char draft[PATH_MAX];
  name_copy(draft, inode, ".draft");
  int copy = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  require(copy >= 0);
  return copy;
}

static void finish_copy(int copy, ino_t inode) {
  char draft[PATH_MAX], final[PATH_MAX];
  name_copy(draft, inode, ".draft");
  name_copy(final, inode, "");
  require(close(copy) == 0 && rename(draft, final) == 0);
}

static void record_bytes(int fd, ino_t inode) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);  // fd itself may be write-only
  int file = open(path, O_RDONLY);
  int copy = begin_copy(inode);
  ssize_t copied;
  while ((copied = sendfile(copy, file, NULL, INT_MAX)) > 0) {
  }
  require(copied == 0 && close(file) == 0);
  finish_copy(copy, inode);
}

static void record_truncation(const struct stat* file) {
  char path[PATH_MAX];
  struct stat copy;
  name_copy(path, file->st_ino, "");
  if (stat(path, &copy) == 0 && copy.st_size > file->st_size) require(truncate(path, file->st_size) == 0);
}

static void record_tree(int parent, const char* name, ino_t inode) {
  DIR* directory = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY));
  if (directory == NULL) return;  // removed meanwhile
  int copy = begin_copy(inode);
  for (struct dirent* entry; (entry = readdir(directory)) != NULL;) {
    struct stat child;
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    if (fstatat(dirfd(directory), entry->d_name, &child, 0) != 0) continue;
    char kind = S_ISDIR(child.st_mode) ? 'd' : 'f';
    require(dprintf(copy, "%ju %c %s\n", (uintmax_t)child.st_ino, kind, entry->d_name) > 0);
    if (kind == 'd') {
      record_tree(dirfd(directory), entry->d_name, child.st_ino);
    } else {
      record_truncation(&child);
    }
  }
  closedir(directory);
  finish_copy(copy, inode);
}

static void record(int fd) {
  const char* logs = getenv("KSIM_LOGS");
  struct stat file, root;
  if (logs == NULL || fstat(fd, &file) != 0 || stat(logs, &root) != 0) return;
  pthread_mutex_lock(&recording);
  if (S_ISREG(file.st_mode)) record_bytes(fd, file.st_ino);
  record_tree(AT_FDCWD, logs, root.st_ino);
  pthread_mutex_unlock(&recording);
}

int fsync(int fd) {
  record(fd);
  return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fd) {
  record(fd);
  return (int)syscall(SYS_fdatasync, fd);
}
