#include "solver/graph/translate.h"

#include <algorithm>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "base/hash_map.h"
#include "solver/graph/minima.h"

namespace shardlens::solver {
namespace {

// Costs over distinct nodes, row-major.
struct Term {
  std::vector<int> nodes;
  std::vector<Wide> cells;
};

// The edge with each node named once, in order of their strategy counts.
Term DistinctTerm(const Problem& problem, int edge) {
  const std::span<const int> nodes = problem.edge_nodes(edge);
  base::HashMap<int, size_t> steps;
  size_t step = 1;
  for (size_t i = nodes.size(); i-- > 0;) {
    steps[nodes[i]] += step;
    step *= problem.strategy_count(nodes[i]);
  }
  Term term;
  for (const auto& entry : steps) term.nodes.push_back(entry.first);
  std::ranges::sort(term.nodes, {}, [&](int node) {
    return std::pair(problem.strategy_count(node), node);
  });
  std::vector<size_t> sources = {0};
  for (const int node : term.nodes) {
    const int count = problem.strategy_count(node);
    const size_t stride = steps[node];
    std::vector<size_t> longer;
    longer.reserve(sources.size() * count);
    for (const size_t source : sources) {
      for (int i = 0; i < count; ++i) longer.push_back(source + i * stride);
    }
    sources = std::move(longer);
  }
  const std::span<const int64_t> costs = problem.edge_costs(edge);
  term.cells.reserve(sources.size());
  for (const size_t source : sources) term.cells.push_back(costs[source]);
  return term;
}

// Bans the forbidden costs of one node or edge. The premium is `kBanned` if
// `kAvoid` banned none.
BanFloor BanForbidden(ForbiddenCosts forbidden, std::span<Wide> cells) {
  const Wide least = std::ranges::min(cells);
  BanFloor floor = {IsBanned(least) ? 0 : least, kBanned};
  if (forbidden == ForbiddenCosts::kPay) return floor;
  const bool avoid = forbidden == ForbiddenCosts::kAvoid;
  const Wide too_dear =
      std::max<Wide>(kForbiddenCost, avoid ? least + kForbiddenCost / 2 : 0);
  for (Wide& cell : cells) {
    if (cell < too_dear || IsBanned(cell)) continue;
    if (avoid)
      floor.least_premium = std::min(floor.least_premium, cell - least);
    cell = kBanned;
  }
  return floor;
}

class Translator {
 public:
  Translator(const problem::CheckedProblem& checked, ForbiddenCosts forbidden,
             const std::vector<bool>& paying, Budget& budget)
      : checked_(checked),
        problem_(checked.problem()),
        forbidden_(forbidden),
        paying_(paying),
        budget_(budget) {
    const Rules& rules = checked.rules();
    if (rules.overbudget_cost) data_.overflow_cost = *rules.overbudget_cost;
  }

  std::optional<Translation> Run(const ParallelFor& parallel) && {
    const std::optional<Total> limit = checked_.usage_limit();
    if (limit) AddTimes(static_cast<Wide>(*limit));
    size_t labels = 0;
    for (int node = 0; node < problem_.node_count(); ++node) {
      labels += problem_.strategy_count(node);
    }
    data_.costs.reserve(labels);
    data_.usages.reserve(limit ? labels : 0);
    data_.edges.reserve(problem_.edge_count());
    for (int node = 0; node < problem_.node_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
    }
    for (int edge = 0; edge < problem_.edge_count(); ++edge) {
      if (budget_.stopped()) return std::nullopt;
      AddEdge(edge);
    }
    ConvertPlainEdges(parallel);
    if (budget_.stopped()) return std::nullopt;
    Translation translation = {Graph(std::move(data_)), std::nullopt};
    if (!IsBanned(floor_.least_premium)) translation.ban_floor = floor_;
    return translation;
  }

 private:
  // A distinct table of the edges over two nodes that no rule names.
  struct PlainTable {
    std::span<const int64_t> costs;
    int rows;
    CostTablePtr table = nullptr;
    BanFloor floor = {};
    std::vector<Wide> moved = {};
  };

  // One point wherever usage changes. The last has no live node, and so
  // stands for all idle times.
  void AddTimes(Wide limit) {
    // A time, and the end of a lifetime that it is.
    std::vector<std::pair<int64_t, int>> ends;
    for (int node = 0; node < problem_.node_count(); ++node) {
      const Interval interval = problem_.interval(node);
      if (interval.empty()) continue;
      ends.emplace_back(interval.begin, 2 * node);
      ends.emplace_back(interval.end, 2 * node + 1);
    }
    std::ranges::stable_sort(ends, {}, &std::pair<int64_t, int>::first);
    std::vector<int64_t>& times = data_.times;
    point_of_.resize(2 * static_cast<size_t>(problem_.node_count()));
    for (const auto& [time, end] : ends) {
      if (times.empty() || times.back() != time) times.push_back(time);
      point_of_[end] = static_cast<int>(times.size()) - 1;
    }
    if (times.empty()) times.push_back(0);
    data_.capacities.assign(times.size(), limit);
    budget_.Spend(50 * std::ssize(ends));
  }

  bool IsPaying(std::span<const int> nodes) const {
    return !paying_.empty() &&
           std::ranges::all_of(nodes, [&](int node) { return paying_[node]; });
  }

  void Count(const BanFloor& floor) {
    floor_.least_total += floor.least_total;
    floor_.least_premium = std::min(floor_.least_premium, floor.least_premium);
  }

  // Bans the cells that the rules exclude, then the forbidden ones.
  void ApplyBans(Term& term) {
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
    Count(BanForbidden(IsPaying(term.nodes) ? ForbiddenCosts::kPay : forbidden_,
                       term.cells));
    budget_.Spend(80 + 12 * std::ssize(term.cells));
  }

  void AddNode(int node) {
    term_.nodes = {node};
    term_.cells.assign(problem_.costs(node).begin(),
                       problem_.costs(node).end());
    ApplyBans(term_);
    data_.AddNode(term_.cells);
    if (problem_.interval(node).empty() || data_.times.empty()) return;
    term_.cells.assign(problem_.usages(node).begin(),
                       problem_.usages(node).end());
    const int* points = &point_of_[2 * static_cast<size_t>(node)];
    data_.AddSegment(points[0], points[1], term_.cells);
  }

  void AddEdge(int edge) {
    const std::span<const int> nodes = problem_.edge_nodes(edge);
    if (nodes.size() == 2 && nodes[0] != nodes[1] && !IsPaying(nodes) &&
        checked_.Excluded(nodes[0]) == nullptr &&
        checked_.Excluded(nodes[1]) == nullptr) {
      AddPlainEdge(nodes[0], nodes[1], problem_.edge_costs(edge));
      return;
    }
    Term term = DistinctTerm(problem_, edge);
    ApplyBans(term);
    if (term.nodes.empty()) {
      data_.AddNode(term.cells);
    } else if (term.nodes.size() == 1) {
      Wide* cost = &data_.costs[data_.first_label[term.nodes[0]]];
      for (const Wide cell : term.cells) {
        *cost = AddCosts(*cost, cell);
        ++cost;
      }
    } else {
      AddHalves(term);
    }
  }

  void AddPlainEdge(int u, int v, std::span<const int64_t> costs) {
    const int rows = problem_.strategy_count(u);
    const auto [entry, is_new] =
        plain_index_.try_emplace({costs.data(), rows}, plain_tables_.size());
    if (is_new) plain_tables_.push_back({costs, rows});
    plain_edges_.emplace_back(NodeId(u), NodeId(v), entry->second);
    budget_.Spend(100);
  }

  // A table without bans is put in normal form at once, which spares `Contract`
  // a second copy of it.
  void ConvertPlainEdges(const ParallelFor& parallel) {
    std::vector<std::vector<Wide>> scratch(ParallelFor::kChunks);
    parallel.ForEach(
        static_cast<int>(plain_tables_.size()), budget_,
        [&](int chunk, int index, Budget& meter) {
          PlainTable& plain = plain_tables_[index];
          std::vector<Wide>& cells = scratch[chunk];
          cells.assign(plain.costs.begin(), plain.costs.end());
          plain.floor = BanForbidden(forbidden_, cells);
          const size_t columns = cells.size() / plain.rows;
          if (std::ranges::any_of(cells, IsBanned) ||
              ExtractMinima(cells, plain.rows, columns, plain.moved)) {
            plain.table =
                std::make_shared<CostTable>(plain.rows, columns, cells);
          }
          meter.Spend(500 + 12 * std::ssize(cells));
        });
    for (const auto& [row_node, column_node, index] : plain_edges_) {
      const PlainTable& plain = plain_tables_[index];
      if (plain.table)
        data_.edges.push_back({row_node, column_node, plain.table});
      AddMinima(plain.moved, row_node, column_node, data_);
      Count(plain.floor);
      budget_.Spend(100 + 2 * std::ssize(plain.moved));
    }
  }

  // The term is a table between the combinations of its first nodes and those
  // of the rest. With halves as even as can be, tying them to their nodes takes
  // at most a few times the term's own cells.
  void AddHalves(const Term& term) {
    const std::span<const int> nodes = term.nodes;
    size_t split = 1;
    size_t rows = problem_.strategy_count(nodes[0]);
    for (; split + 1 < nodes.size(); ++split) {
      const size_t more = rows * problem_.strategy_count(nodes[split]);
      if (more > term.cells.size() / rows) break;
      rows = more;
    }
    const int first = Combine(nodes.first(split), rows);
    const int second = Combine(nodes.subspan(split), term.cells.size() / rows);
    AddTable(first, second, rows, term.cells);
  }

  // A node whose `count` labels are the combinations of `nodes`, tied to each
  // of them by bans.
  int Combine(std::span<const int> nodes, size_t count) {
    if (nodes.size() == 1) return nodes[0];
    const int combination = static_cast<int>(data_.first_label.size()) - 1;
    data_.AddNode(std::vector<Wide>(count));
    size_t step = count;
    for (const int node : nodes) {
      const size_t columns = problem_.strategy_count(node);
      step /= columns;
      CostTablePtr& table = ties_[{count, columns, step}];
      if (!table) {
        std::vector<Wide> tie(count * columns, kBanned);
        for (size_t row = 0; row < count; ++row) {
          tie[row * columns + row / step % columns] = 0;
        }
        table = std::make_shared<CostTable>(count, columns, tie);
        budget_.Spend(10 * std::ssize(tie));
      }
      data_.edges.push_back({NodeId(combination), NodeId(node), table});
    }
    return combination;
  }

  void AddTable(int u, int v, size_t rows, const std::vector<Wide>& cells) {
    data_.edges.push_back(
        {NodeId(u), NodeId(v),
         pool_.Intern(static_cast<int>(rows),
                      static_cast<int>(cells.size() / rows), cells)});
    budget_.Spend(500 + 10 * std::ssize(cells));
  }

  const problem::CheckedProblem& checked_;
  const Problem& problem_;
  ForbiddenCosts forbidden_;
  const std::vector<bool>& paying_;
  Budget& budget_;

  // Per node, the time points at which its lifetime begins and ends.
  std::vector<int> point_of_;
  base::HashMap<std::pair<const int64_t*, int>, size_t> plain_index_;
  std::vector<PlainTable> plain_tables_;
  // Both nodes, and a place in `plain_tables_`.
  std::vector<std::tuple<NodeId, NodeId, size_t>> plain_edges_;
  base::HashMap<std::tuple<size_t, size_t, size_t>, CostTablePtr> ties_;
  TablePool pool_;
  GraphData data_;
  Term term_;
  BanFloor floor_ = {0, kBanned};
};

}  // namespace

std::optional<Translation> Translate(const problem::CheckedProblem& checked,
                                     ForbiddenCosts forbidden, Budget& budget,
                                     const std::vector<bool>& paying,
                                     const ParallelFor& parallel) {
  return Translator(checked, forbidden, paying, budget).Run(parallel);
}

}  // namespace shardlens::solver
