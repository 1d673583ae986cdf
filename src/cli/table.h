// Columns of text, for people.

#ifndef SHARDLENS_CLI_TABLE_H_
#define SHARDLENS_CLI_TABLE_H_

#include <string>
#include <vector>

namespace shardlens::cli {

class Table {
 public:
  // A column is set to the right, as suits numbers, if its heading begins with
  // '>': {"node", ">cost"}. If all headings are empty, their line is left out.
  explicit Table(std::vector<std::string> headings);

  // Missing cells are blank. Control characters are shown as spaces.
  void Add(std::vector<std::string> cells);

  // A line for each row.
  std::string Text() const;

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_TABLE_H_
