#include "cluster/names.h"

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "shardlens/cluster.h"

namespace shardlens {
namespace cluster {
namespace {

constexpr size_t kMaxQuotedBytes = 80;

// Both in the order of their enumerators.
constexpr std::array kCollectiveNames = {"all_gather", "reduce_scatter",
                                         "all_reduce", "all_to_all"};
constexpr std::array kTopologyNames = {"switch", "ring", "fully_connected"};

template <typename Enum>
absl::StatusOr<Enum> ParseName(std::span<const char* const> names,
                               std::string_view name) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (BareWord(name) == BareWord(names[i])) return static_cast<Enum>(i);
  }
  return absl::InvalidArgumentError(absl::StrCat("expected one of ",
                                                 absl::StrJoin(names, ", "),
                                                 ", found ", Quoted(name)));
}

}  // namespace

std::string BareWord(std::string_view word) {
  std::string bare = absl::AsciiStrToLower(std::string(word));
  std::erase_if(bare, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return bare;
}

std::string Quoted(std::string_view text) {
  return absl::StrCat(
      "\"",
      absl::Utf8SafeCHexEscape(std::string(text.substr(0, kMaxQuotedBytes))),
      text.size() > kMaxQuotedBytes ? "...\"" : "\"");
}

std::string TopologyName(Topology topology) {
  return kTopologyNames[static_cast<size_t>(topology)];
}

absl::StatusOr<Topology> ParseTopology(std::string_view name) {
  return ParseName<Topology>(kTopologyNames, name);
}

}  // namespace cluster

std::string_view CollectiveName(Collective collective) {
  return cluster::kCollectiveNames[static_cast<size_t>(collective)];
}

absl::StatusOr<Collective> ParseCollective(std::string_view name) {
  return cluster::ParseName<Collective>(cluster::kCollectiveNames, name);
}

}  // namespace shardlens
