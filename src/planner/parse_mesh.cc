#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "shardlens/sharding_plan.h"

namespace shardlens {

absl::StatusOr<Mesh> ParseMesh(std::string_view text) {
  Mesh mesh;
  if (text.find('=') == std::string_view::npos) {
    SHARDLENS_ASSIGN_OR_RETURN(mesh.shape, ParseMeshShape(text));
    return mesh;
  }
  for (const std::string& axis :
       std::vector<std::string>(absl::StrSplit(std::string(text), ','))) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(axis, absl::MaxSplits('=', 1));
    const absl::StatusOr<std::vector<int>> size = ParseMeshShape(parts.second);
    mesh.names.emplace_back(absl::StripAsciiWhitespace(parts.first));
    if (!size.ok() || size->size() != 1 || mesh.names.back().empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("expected an axis such as data=4, got \"", axis, "\""));
    }
    mesh.shape.push_back(size->front());
  }
  return mesh;
}

}  // namespace shardlens
