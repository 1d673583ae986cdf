#include "support/shared_files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/str_split.h"

namespace shardlens {

namespace fs = std::filesystem;

std::optional<std::string> SharedPath(const std::string& relative_path) {
  const char* chosen = std::getenv("SHARDLENS_SHARED");
  const fs::path root = chosen != nullptr
                            ? fs::path(chosen)
                            : fs::path(SHARDLENS_SOURCE_DIR) / "../shared";
  if (!fs::exists(root / relative_path)) return std::nullopt;
  return (root / relative_path).lexically_normal().string();
}

std::string FileContents(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::vector<std::vector<std::string>> ReadRows(const std::string& path,
                                               char separator) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    if (line.ends_with('\r')) line.pop_back();
    rows.push_back(absl::StrSplit(line, separator));
  }
  return rows;
}

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "shardlens-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), pattern);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::Path(const std::string& name) const {
  return path_ / name;
}

std::string TempDir::Write(const std::string& name,
                           std::string_view contents) const {
  std::ofstream(Path(name), std::ios::binary) << contents;
  return Path(name);
}

std::vector<std::string> TempDir::List() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace shardlens
