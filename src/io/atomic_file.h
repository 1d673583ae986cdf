// Output files that appear whole or not at all.
//
// A regular file is written beside its destination and renamed over it. Where
// the file system allows, it has no name until it is whole, so that a process
// that is killed leaves nothing behind. It keeps the old file's permissions,
// and a symbolic link keeps pointing to it. Devices, pipes and the process's
// own output streams cannot be replaced, and are written in place.

#ifndef SHARDLENS_IO_ATOMIC_FILE_H_
#define SHARDLENS_IO_ATOMIC_FILE_H_

#include <sys/types.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace shardlens::io {

class AtomicFile {
 public:
  // Opening a named pipe waits for its reader.
  static absl::StatusOr<AtomicFile> Open(const std::string& path);

  AtomicFile(AtomicFile&& other) noexcept;
  AtomicFile& operator=(AtomicFile&&) = delete;
  // Without a successful `Commit`, leaves the destination as it was.
  ~AtomicFile();

  // Buffered. After a failure it does nothing, and `Commit` reports why.
  void Write(std::string_view bytes);
  bool failed() const { return error_number_ != 0; }

  // Puts the file in place. Call it once.
  absl::Status Commit();

 private:
  explicit AtomicFile(std::string path);

  // These return false with `errno` set.
  bool OpenInPlace();
  bool OpenTemporary();
  bool OpenNameless(mode_t mode);
  // Tries `create(name)` on new names beside the destination until one is free.
  template <typename Function>
  bool NameTemporary(Function create);
  void Flush();
  // Keeps `errno` if this is the first call to have failed.
  void Check(bool succeeded);

  std::string path_;
  // `path_` with links followed, and the file to rename to it once that has a
  // name. Both are empty for a file that is written in place.
  std::string destination_;
  std::string temporary_;
  std::string buffer_;
  int descriptor_ = -1;
  int error_number_ = 0;
};

// Fails if `AtomicFile::Open` would. Never waits, and changes nothing.
absl::Status CheckWritable(const std::string& path);

// Opens, writes and commits.
absl::Status WriteFileAtomically(const std::string& path,
                                 std::string_view contents);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_ATOMIC_FILE_H_
