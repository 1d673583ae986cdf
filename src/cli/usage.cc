#include "cli/usage.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "shardlens/version.h"

namespace shardlens::cli {
namespace {

constexpr size_t kLineWidth = 79;
constexpr size_t kLabelWidth = 26;

// `text` after `line`, in lines that the later ones indent by `margin`.
std::string Wrap(std::string line, const std::string& text, size_t margin) {
  std::string lines;
  for (const absl::string_view word :
       absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (line.size() > margin) line += ' ';
    if (line.size() > margin && line.size() + word.size() > kLineWidth) {
      line.back() = '\n';
      lines += line;
      line.assign(margin, ' ');
    }
    absl::StrAppend(&line, word);
  }
  return absl::StrCat(lines, line, "\n");
}

std::string Paragraph(const std::string& text) {
  return "\n" + Wrap("", text, 0);
}

std::string Entries(const Usage& usage, bool positional) {
  std::string entries = "\n";
  for (const Argument& argument : usage.arguments) {
    if (argument.positional() == positional && !argument.help.empty()) {
      entries += HelpEntry(argument.label, argument.help);
    }
  }
  return entries;
}

}  // namespace

std::string HelpEntry(const std::string& label, const std::string& text) {
  std::string line = "  " + label;
  if (line.size() < kLabelWidth) {
    line.resize(kLabelWidth, ' ');
    return Wrap(line, text, kLabelWidth);
  }
  return line + "\n" + HelpEntry("", text);
}

std::string UsageLine(const Usage& usage) {
  std::string positionals;
  std::string flags;
  for (const Argument& argument : usage.arguments) {
    if (argument.required) {
      absl::StrAppend(argument.positional() ? &positionals : &flags, " ",
                      argument.label);
    } else if (argument.positional()) {
      absl::StrAppend(&positionals, " [", argument.label, "]");
    }
  }
  return absl::StrCat("Usage: ", usage.program, positionals, flags,
                      " [flags]\n");
}

std::string HelpText(const Usage& usage) {
  std::string text = absl::StrCat(
      UsageLine(usage), Paragraph(usage.introduction),
      Entries(usage, /*positional=*/true), Entries(usage, /*positional=*/false),
      HelpEntry("--help", "Print this text."),
      HelpEntry("--version", "Print the version."));
  if (!usage.example.empty()) {
    absl::StrAppend(&text, "\nExample:\n  ", usage.program, " ", usage.example,
                    "\n");
  }
  for (const std::string& paragraph : usage.closing) {
    text += Paragraph(paragraph);
  }
  return text;
}

std::string VersionText(const std::string& program) {
  return absl::StrCat(program.substr(0, program.find(' ')), " (shardlens) ",
                      SHARDLENS_VERSION, "\n");
}

}  // namespace shardlens::cli
