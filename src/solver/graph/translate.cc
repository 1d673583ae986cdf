#include "solver/graph/translate.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "base/hash_map.h"

namespace shardlens::solver {
namespace {

// Cells that the tables which stand for edges over three or more nodes may
// take, all together.
constexpr int64_t kMaxCombinationCells = 1 << 24;

// Costs over distinct nodes, row-major.
struct Term {
  std::vector<int> nodes;
  std::vector<Wide> cells;
};

class Translator {
 public:
  Translator(const problem::CheckedProblem& checked, ForbiddenCosts forbidden,
             Budget& budget)
      : checked_(checked),
        problem_(checked.problem()),
        forbidden_(forbidden),
        budget_(budget) {
    const Rules& rules = checked.rules();
    if (rules.overbudget_cost) data_.overflow_cost = *rules.overbudget_cost;
  }

  std::optional<Translation> Run() && {
    const std::optional<Total> limit = checked_.usage_limit();
    if (limit) AddTimes(static_cast<Wide>(*limit));
    for (int node = 0; node < problem_.node_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
    }
    for (int edge = 0; edge < problem_.edge_count(); ++edge) {
      if (budget_.stopped()) return std::nullopt;
      AddEdge(edge);
    }
    std::optional<Wide> ban_floor;
    if (least_ban_premium_) ban_floor = least_total_ + *least_ban_premium_;
    return Translation{Graph(std::move(data_)), exact_, ban_floor};
  }

 private:
  struct KnownTable {
    CostTablePtr table;
    Wide least;
  };

  // One point wherever usage changes. The last has no live node, and so
  // stands for all idle times.
  void AddTimes(Wide limit) {
    std::vector<int64_t>& times = data_.times;
    for (int node = 0; node < problem_.node_count(); ++node) {
      const Interval interval = problem_.interval(node);
      if (interval.empty()) continue;
      times.push_back(interval.begin);
      times.push_back(interval.end);
    }
    if (times.empty()) times.push_back(0);
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    data_.capacities.assign(times.size(), limit);
  }

  int TimePoint(int64_t time) const {
    return static_cast<int>(std::ranges::lower_bound(data_.times, time) -
                            data_.times.begin());
  }

  // Bans the cells that the rules exclude, then the forbidden ones. Returns
  // the least cost that the rules allow.
  Wide ApplyBans(Term& term) {
    size_t step = term.cells.size();
    for (const int node : term.nodes) {
      const size_t count = problem_.strategy_count(node);
      step /= count;
      const std::vector<bool>* excluded = checked_.Excluded(node);
      if (excluded == nullptr) continue;
      for (size_t cell = 0; cell < term.cells.size(); ++cell) {
        if ((*excluded)[cell / step % count]) term.cells[cell] = kBanned;
      }
    }
    const Wide least = std::ranges::min(term.cells);
    for (Wide& cell : term.cells) {
      if (cell < kForbiddenCost || IsBanned(cell)) continue;
      if (forbidden_ == ForbiddenCosts::kBan) cell = kBanned;
      if (forbidden_ == ForbiddenCosts::kAvoid &&
          cell - least >= kForbiddenCost / 2) {
        least_ban_premium_ =
            std::min(least_ban_premium_.value_or(kBanned), cell - least);
        cell = kBanned;
      }
    }
    budget_.Spend(50 + 12 * std::ssize(term.cells));
    return IsBanned(least) ? 0 : least;
  }

  void AddNode(int node) {
    term_.nodes = {node};
    term_.cells.assign(problem_.costs(node).begin(),
                       problem_.costs(node).end());
    least_total_ += ApplyBans(term_);
    data_.AddNode(term_.cells);
    const Interval interval = problem_.interval(node);
    if (interval.empty() || data_.times.empty()) return;
    term_.cells.assign(problem_.usages(node).begin(),
                       problem_.usages(node).end());
    data_.AddSegment(TimePoint(interval.begin), TimePoint(interval.end),
                     term_.cells);
  }

  void AddEdge(int edge) {
    const std::span<const int> nodes = problem_.edge_nodes(edge);
    if (nodes.size() == 2 && nodes[0] != nodes[1] &&
        checked_.Excluded(nodes[0]) == nullptr &&
        checked_.Excluded(nodes[1]) == nullptr) {
      AddPlainEdge(nodes[0], nodes[1], problem_.edge_costs(edge));
      return;
    }
    Term term = DistinctTerm(edge);
    least_total_ += ApplyBans(term);
    if (term.nodes.empty()) {
      data_.AddNode(term.cells);
    } else if (term.nodes.size() == 1) {
      Wide* cost = &data_.costs[data_.first_label[term.nodes[0]]];
      for (const Wide cell : term.cells) {
        *cost = AddCosts(*cost, cell);
        ++cost;
      }
    } else if (term.nodes.size() == 2 || !AddCombination(term)) {
      exact_ &= term.nodes.size() == 2;
      AddLeastOverFirstTwo(term);
    }
  }

  // Converts each distinct table once.
  void AddPlainEdge(int u, int v, std::span<const int64_t> costs) {
    const int rows = problem_.strategy_count(u);
    KnownTable& known = known_[{costs.data(), rows}];
    if (!known.table) {
      term_.nodes = {u, v};
      term_.cells.assign(costs.begin(), costs.end());
      known.least = ApplyBans(term_);
      known.table = std::make_shared<CostTable>(
          rows, problem_.strategy_count(v), term_.cells);
    }
    least_total_ += known.least;
    data_.edges.push_back({NodeId(u), NodeId(v), known.table});
    budget_.Spend(200);
  }

  // The edge with each node named once, the one with most strategies last.
  Term DistinctTerm(int edge) const {
    const std::span<const int> nodes = problem_.edge_nodes(edge);
    base::HashMap<int, size_t> steps;
    size_t step = 1;
    for (size_t i = nodes.size(); i-- > 0;) {
      steps[nodes[i]] += step;
      step *= problem_.strategy_count(nodes[i]);
    }
    Term term;
    for (const auto& entry : steps) term.nodes.push_back(entry.first);
    std::ranges::sort(term.nodes, {}, [&](int node) {
      return std::pair(problem_.strategy_count(node), node);
    });
    std::vector<size_t> sources = {0};
    for (const int node : term.nodes) {
      std::vector<size_t> longer;
      for (const size_t source : sources) {
        for (int i = 0; i < problem_.strategy_count(node); ++i) {
          longer.push_back(source + i * steps[node]);
        }
      }
      sources = std::move(longer);
    }
    for (const size_t source : sources) {
      term.cells.push_back(problem_.edge_costs(edge)[source]);
    }
    return term;
  }

  // Adds a node whose labels are the combinations of all nodes but the last,
  // tied to each of them by bans. False if that would take too much room.
  bool AddCombination(const Term& term) {
    const int last = term.nodes.back();
    const auto count =
        static_cast<int>(term.cells.size() / problem_.strategy_count(last));
    int64_t cells = 0;
    for (const int node : term.nodes) {
      cells += int64_t{count} * problem_.strategy_count(node);
    }
    if (cells > combination_cells_left_) return false;
    combination_cells_left_ -= cells;

    const int combination = static_cast<int>(data_.first_label.size()) - 1;
    data_.AddNode(std::vector<Wide>(count));
    AddTable(combination, last, term.cells);
    int step = count;
    for (const int node : std::span(term.nodes).first(term.nodes.size() - 1)) {
      const size_t columns = problem_.strategy_count(node);
      step /= static_cast<int>(columns);
      std::vector<Wide> tie(count * columns, kBanned);
      for (size_t row = 0; row < count; ++row) {
        tie[row * columns + row / step % columns] = 0;
      }
      AddTable(combination, node, tie);
    }
    return true;
  }

  // Exact for two nodes. For more it underestimates, so bounds stay true.
  void AddLeastOverFirstTwo(const Term& term) {
    std::vector<Wide> cells(
        static_cast<size_t>(problem_.strategy_count(term.nodes[0])) *
        problem_.strategy_count(term.nodes[1]));
    const size_t rest = term.cells.size() / cells.size();
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      cells[cell] =
          std::ranges::min(std::span(term.cells).subspan(cell * rest, rest));
    }
    AddTable(term.nodes[0], term.nodes[1], cells);
  }

  void AddTable(int u, int v, const std::vector<Wide>& cells) {
    const int columns = problem_.strategy_count(v);
    const auto rows = static_cast<int>(cells.size() / columns);
    data_.edges.push_back(
        {NodeId(u), NodeId(v), pool_.Intern(rows, columns, cells)});
    budget_.Spend(10 * std::ssize(cells));
  }

  const problem::CheckedProblem& checked_;
  const Problem& problem_;
  ForbiddenCosts forbidden_;
  Budget& budget_;

  base::HashMap<std::pair<const int64_t*, int>, KnownTable> known_;
  TablePool pool_;
  GraphData data_;
  Term term_;
  bool exact_ = true;
  int64_t combination_cells_left_ = kMaxCombinationCells;
  // The sum of every node's and edge's least cost, and the least by which a
  // banned cell passes that of its own node or edge.
  Wide least_total_ = 0;
  std::optional<Wide> least_ban_premium_;
};

}  // namespace

std::optional<Translation> Translate(const problem::CheckedProblem& checked,
                                     ForbiddenCosts forbidden, Budget& budget) {
  return Translator(checked, forbidden, budget).Run();
}

}  // namespace shardlens::solver
