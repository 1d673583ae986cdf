// Plans as text. The plan is whatever ends the text, so that a broken last plan
// is an error, and is never passed over in favour of an earlier one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/byte_source.h"
#include "io/file_error.h"
#include "io/json_scanner.h"
#include "io/text_source.h"
#include "problem/limits.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"

namespace shardlens {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr size_t kNone = std::string_view::npos;

absl::StatusOr<std::string> ReadAll(io::ByteSource& source) {
  std::string text;
  std::vector<char> chunk(size_t{1} << 16);
  while (std::ssize(text) <= kMaxPlanBytes) {
    const absl::StatusOr<size_t> count = source.Read(chunk);
    if (!count.ok()) return count.status();
    if (*count == 0) return text;
    text.append(chunk.data(), *count);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the text is longer than the limit of ",
                   kMaxPlanBytes / io::kMebibyte, " MiB"));
}

// A lone carriage return also starts a line, as progress meters use it.
size_t LineStart(std::string_view text, size_t position) {
  const size_t line_break = text.find_last_of("\r\n", position);
  return line_break == kNone ? 0 : line_break + 1;
}

std::string_view DropTrailingCommentsAndSpace(std::string_view text) {
  while (true) {
    const size_t last = text.find_last_not_of(kSpace);
    if (last == kNone) return {};
    const size_t line = LineStart(text, last);
    if (text[text.find_first_not_of(kSpace, line)] != '#') {
      return text.substr(0, last + 1);
    }
    text = text.substr(0, line);
  }
}

// Where the object that ends `text` opens, found by matching braces backwards.
size_t ObjectStart(std::string_view text) {
  int64_t depth = 0;
  bool in_string = false;
  for (size_t i = text.size(); i-- > 0;) {
    if (text[i] == '"') {
      // Within a string, only its opening quote follows no backslash.
      in_string = !in_string || (i > 0 && text[i - 1] == '\\');
    } else if (!in_string && text[i] == '}') {
      ++depth;
    } else if (!in_string && text[i] == '{' && --depth == 0) {
      return i;
    }
  }
  return kNone;
}

// The line on which the last value opens; failing that, the last line.
size_t PlanStart(std::string_view text) {
  size_t opening = kNone;
  if (text.back() == '}') {
    opening = ObjectStart(text);
  } else if (text.find_last_of("0123456789,]") == text.size() - 1) {
    opening = text.rfind('[');
    // A list that closed earlier is not part of the last line.
    if (opening != kNone && text.find(']', opening) < text.size() - 1) {
      opening = kNone;
    }
  }
  return LineStart(text, std::min(opening, text.size() - 1));
}

bool ReadStrategies(io::JsonScanner& scanner, Plan& plan) {
  if (scanner.Peek() != '[') {
    return scanner.FailExpecting("a plan such as [0, 2, 1]");
  }
  std::vector<int64_t> values;
  if (!scanner.ReadIntegers(kMaxNodes, values)) return false;
  for (const int64_t value : values) {
    if (!std::in_range<int>(value)) {
      scanner.Fail(absl::StrCat("there is no strategy ", value));
      return scanner.FailWithin(absl::StrCat("[", plan.size(), "]"));
    }
    plan.push_back(static_cast<int>(value));
  }
  return true;
}

bool ReadSummary(io::JsonScanner& scanner, Plan& plan) {
  bool found = false;
  const bool read = scanner.ReadObject([&](const std::string& key) {
    if (key != "plan") return scanner.SkipValue();
    if (std::exchange(found, true)) {
      return scanner.Fail("duplicate key; expected it only once");
    }
    return scanner.TakeWord("null") || ReadStrategies(scanner, plan);
  });
  return read &&
         (found || scanner.Fail("expected a summary with the key \"plan\""));
}

absl::StatusOr<Plan> FindPlan(std::string_view text) {
  text = DropTrailingCommentsAndSpace(text);
  if (text.empty()) {
    return absl::InvalidArgumentError(
        "no plan: the text is empty, or has only comments");
  }
  const size_t start = PlanStart(text);
  const std::unique_ptr<io::ByteSource> tail =
      io::OpenMemory(text.substr(start));
  io::JsonScanner scanner(*tail,
                          1 + std::ranges::count(text.substr(0, start), '\n'));
  Plan plan;
  const bool read = scanner.Peek() == '{' ? ReadSummary(scanner, plan)
                                          : ReadStrategies(scanner, plan) ||
                                                scanner.FailWithin("plan");
  if (!read || !scanner.ReadEnd()) return scanner.error();
  return plan;
}

absl::StatusOr<Plan> ReadPlanFrom(std::unique_ptr<io::ByteSource> bytes) {
  try {
    const auto source = io::DecodeText(std::move(bytes));
    if (!source.ok()) return source.status();
    const absl::StatusOr<std::string> text = ReadAll(**source);
    if (!text.ok()) return text.status();
    return FindPlan(*text);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory while reading the plan");
  }
}

}  // namespace

absl::StatusOr<Plan> ParsePlan(std::string_view bytes) {
  return ReadPlanFrom(io::OpenMemory(bytes));
}

absl::StatusOr<Plan> ReadPlan(const std::string& path) {
  auto bytes = io::OpenFile(path, {});
  if (!bytes.ok()) return io::InFile(path, bytes.status());
  absl::StatusOr<Plan> plan = ReadPlanFrom(*std::move(bytes));
  if (!plan.ok()) return io::InFile(path, plan.status());
  return plan;
}

std::string FormatPlan(const Plan& plan) {
  return absl::StrCat("[", absl::StrJoin(plan, ", "), "]");
}

}  // namespace shardlens
