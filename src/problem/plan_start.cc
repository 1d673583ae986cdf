#include "problem/plan_start.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace shardlens::problem {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr size_t kNone = std::string_view::npos;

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

// Where the list or object that ends `text` opens, found by matching backwards.
size_t Opening(std::string_view text, char opens) {
  int64_t depth = 0;
  bool in_string = false;
  for (size_t i = text.size(); i-- > 0;) {
    if (text[i] == '"') {
      // Within a string, only its opening quote follows no backslash.
      in_string = !in_string || (i > 0 && text[i - 1] == '\\');
    } else if (!in_string && text[i] == text.back()) {
      ++depth;
    } else if (!in_string && text[i] == opens && --depth == 0) {
      return i;
    }
  }
  return kNone;
}

// The line on which the last value opens; failing that, the last line.
size_t PlanStart(std::string_view text) {
  size_t opening = kNone;
  if (text.back() == '}' || text.back() == ']') {
    opening = Opening(text, text.back() == '}' ? '{' : '[');
  } else if (text.find_last_of("0123456789,") == text.size() - 1) {
    opening = text.rfind('[');
    // A list that closed earlier is not part of the last line.
    if (opening != kNone && text.find(']', opening) < text.size() - 1) {
      opening = kNone;
    }
  }
  return LineStart(text, std::min(opening, text.size() - 1));
}

}  // namespace

std::string_view LastValue(std::string_view text) {
  text = DropTrailingCommentsAndSpace(text);
  return text.empty() ? text : text.substr(PlanStart(text));
}

}  // namespace shardlens::problem
