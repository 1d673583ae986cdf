// Files for tests: scratch folders, and the contest's data where it is present.

#ifndef SHARDLENS_TESTS_SUPPORT_SHARED_FILES_H_
#define SHARDLENS_TESTS_SUPPORT_SHARED_FILES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shardlens {

// The reason to give `GTEST_SKIP` when `SharedPath` finds nothing.
inline constexpr std::string_view kNoSharedFiles =
    "needs the folder ../shared beside the checkout, or $SHARDLENS_SHARED";

// A path within $SHARDLENS_SHARED or else ../shared; none if it is absent.
std::optional<std::string> SharedPath(const std::string& relative_path);

// The bytes of a file; empty if it cannot be read.
std::string FileContents(const std::string& path);

// The fields of each line of a file, without its header line.
std::vector<std::vector<std::string>> ReadRows(const std::string& path,
                                               char separator);

// A new, empty folder, removed with all its contents on destruction.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::string Path(const std::string& name) const;
  // Creates a file, and returns its path.
  std::string Write(const std::string& name, std::string_view contents) const;
  // The names of the entries, sorted.
  std::vector<std::string> List() const;

 private:
  std::filesystem::path path_;
};

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_SUPPORT_SHARED_FILES_H_
