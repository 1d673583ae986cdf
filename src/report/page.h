// The frame and the blocks that every page shares. Pages have no scripts and
// make no requests. Arguments are HTML: pass a user's text through `Escape`.

#ifndef SHARDLENS_REPORT_PAGE_H_
#define SHARDLENS_REPORT_PAGE_H_

#include <string>
#include <string_view>
#include <vector>

namespace shardlens::report {

struct PageParts {
  std::string title;
  // Such as "report" or "curve". It follows "shardlens" below the title.
  std::string kind;
  // Short facts, shown in a row after that.
  std::vector<std::string> subtitle;
  std::string body;
  // CSS to add to html_style.h.
  std::string style;
};

// A whole document.
std::string Page(const PageParts& parts);

// A card with a heading.
std::string Section(std::string_view heading, std::string_view content);

// `tone` is "good", "warn" or "bad".
std::string Notice(std::string_view tone, std::string_view headline,
                   std::string_view detail);

// A headline figure.
struct Tile {
  std::string label;
  std::string value;
  std::string note;
};
std::string Tiles(const std::vector<Tile>& tiles);

// The class of the `index`-th of eight colours, which then repeat. It sets the
// CSS variable `--tone`.
std::string Tone(int index);
// An entry of a legend, in the colour of `css_class`.
std::string LegendKey(std::string_view label, std::string_view css_class);

}  // namespace shardlens::report

#endif  // SHARDLENS_REPORT_PAGE_H_
