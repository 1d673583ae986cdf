// Suggestions for a name that was not found.

#ifndef SHARDLENS_PROBLEM_NEAREST_H_
#define SHARDLENS_PROBLEM_NEAREST_H_

#include <string>
#include <string_view>
#include <vector>

namespace shardlens::problem {

// `text` in double quotes, safe to print.
std::string Quoted(std::string_view text);

// The end of an error message, such as `; did you mean "embed"?`, with the few
// of `names` that are nearest to `text`. Empty if there are no names.
std::string Suggest(std::string_view text,
                    const std::vector<std::string_view>& names);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_NEAREST_H_
