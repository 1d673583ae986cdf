#include "cli/output_paths.h"

#include <filesystem>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "io/atomic_file.h"

namespace shardlens::cli {
namespace {

namespace fs = std::filesystem;

struct FileInUse {
  const Argument* argument;
  std::string path;
};

// Standard input may be redirected from the very file that is to be written.
std::string InputFile(const std::string& path) {
  return path == kStandardInput ? "/dev/stdin" : path;
}

// Empty if the path cannot be resolved.
fs::path Resolved(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

// Checks one output against the files `in_use`, and adds it to them.
absl::Status Claim(const Argument& output, const std::string& path,
                   std::vector<FileInUse>& in_use) {
  for (const FileInUse& other : in_use) {
    if (other.argument->name() != output.may_replace &&
        IsSameFile(path, other.path)) {
      return absl::InvalidArgumentError(absl::StrCat(output.name(), " ", path,
                                                     " would overwrite ",
                                                     other.argument->noun()));
    }
  }
  in_use.push_back({&output, path});
  return io::CheckWritable(path);
}

}  // namespace

bool IsSameFile(const std::string& first, const std::string& second) {
  std::error_code error;
  // Devices and pipes are written to, never replaced.
  if (fs::is_other(first, error)) return false;
  if (fs::equivalent(first, second, error)) return true;
  const fs::path resolved = Resolved(first);
  return !resolved.empty() && resolved == Resolved(second);
}

absl::Status CheckOutputPaths(const std::vector<Argument>& arguments) {
  std::vector<FileInUse> in_use;
  for (const Argument& input : arguments) {
    if (input.file != Argument::File::kInput) continue;
    for (const std::string& path : input.paths()) {
      in_use.push_back({&input, InputFile(path)});
    }
  }
  for (const Argument& output : arguments) {
    if (output.file != Argument::File::kOutput) continue;
    for (const std::string& path : output.paths()) {
      SHARDLENS_RETURN_IF_ERROR(Claim(output, path, in_use));
    }
  }
  return absl::OkStatus();
}

}  // namespace shardlens::cli
