#include "report/page.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html_style.h"
#include "report/html_text.h"

namespace shardlens::report {
namespace {

constexpr int kToneCount = 8;

// The policy lets the browser itself refuse scripts and every request.
constexpr char kPageFrame[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1$s - shardlens %5$s</title>
<style>%2$s%6$s</style>
</head>
<body>
<h1>%1$s</h1>
<p class="soft">%3$s</p>
%4$s
</body>
</html>
)";

}  // namespace

std::string Page(const PageParts& parts) {
  std::string subtitle = "shardlens " + parts.kind;
  for (const std::string& fact : parts.subtitle) {
    absl::StrAppend(&subtitle, " &middot; ", fact);
  }
  return absl::StrFormat(kPageFrame, parts.title, kStyleSheet, subtitle,
                         parts.body, parts.kind, parts.style);
}

std::string Section(std::string_view heading, std::string_view content) {
  return Element("section", Element("h2", heading).append(content));
}

std::string Notice(std::string_view tone, std::string_view headline,
                   std::string_view detail) {
  return absl::StrFormat("<p class='notice %s'><b>%s</b> %s</p>\n", tone,
                         headline, detail);
}

std::string Tiles(const std::vector<Tile>& tiles) {
  std::string row;
  for (const auto& [label, value, note] : tiles) {
    row += Element("div",
                   absl::StrCat(Element("small", label), Element("b", value),
                                Element("small", note)),
                   "tile");
  }
  return Element("div", row, "tiles");
}

std::string Tone(int index) { return absl::StrCat("tone", index % kToneCount); }

std::string LegendKey(std::string_view label, std::string_view css_class) {
  return Element("span", label, "key " + std::string(css_class));
}

}  // namespace shardlens::report
