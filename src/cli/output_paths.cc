#include "cli/output_paths.h"

#include <filesystem>
#include <optional>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "io/atomic_file.h"

namespace shardlens::cli {
namespace {

namespace fs = std::filesystem;

struct FileInUse {
  std::string role;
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
absl::Status Claim(const char* flag, const std::optional<std::string>& path,
                   std::vector<FileInUse>& in_use) {
  if (!path) return absl::OkStatus();
  for (const FileInUse& other : in_use) {
    if (IsSameFile(*path, other.path)) {
      return absl::InvalidArgumentError(
          absl::StrCat(flag, " ", *path, " would overwrite ", other.role));
    }
  }
  in_use.push_back({absl::StrCat("the ", flag, " file"), *path});
  return io::CheckWritable(*path);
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

absl::Status CheckOutputPaths(const Arguments& arguments) {
  std::vector<FileInUse> in_use = {
      {"the problem", InputFile(arguments.problem_path)}};
  absl::Status status = Claim("--json", arguments.json_path, in_use);
  if (arguments.plan_path) {
    in_use.push_back({"the plan", InputFile(*arguments.plan_path)});
  }
  status.Update(Claim("--report", arguments.report_path, in_use));
  status.Update(Claim("--export", arguments.export_path, in_use));
  return status;
}

}  // namespace shardlens::cli
