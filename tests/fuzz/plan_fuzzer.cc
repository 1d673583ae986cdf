// The plan reader must agree with nlohmann on any text that is all JSON, and
// must find a plan after anything at all.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "fuzz/oracle.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"

namespace shardlens {
namespace {

void CompareWithNlohmann(std::string_view text,
                         const absl::StatusOr<Plan>& plan) {
  const Opinion opinion = AskNlohmann(text);
  if (opinion.document.is_discarded() || opinion.may_be_refused) return;
  const bool is_summary = opinion.document.contains("plan");
  Json list = is_summary ? opinion.document["plan"] : opinion.document;
  if (list.is_array())
    std::replace(list.begin(), list.end(), Json(), Json(kUndecided));
  if (!plan.ok()) {
    Require(!IsListOf<int>(list), "we take every plan");
  } else if (is_summary && list.is_null()) {
    Require(plan->empty(), "null is no plan");
  } else {
    Require(list == Json(*plan), "same plan");
  }
}

void Check(std::string_view text) {
  const absl::StatusOr<Plan> plan = ParsePlan(text);
  CompareWithNlohmann(text, plan);

  const Plan last = plan.value_or(Plan{3, 1});
  const absl::StatusOr<Plan> found =
      ParsePlan("# log\n" + std::string(text) + "\n" + FormatPlan(last));
  Require(found.ok() && *found == last, "earlier lines do not matter");
}

}  // namespace
}  // namespace shardlens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  shardlens::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
