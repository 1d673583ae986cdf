// A graph on a mesh as nodes that choose a layout, joined by transfers that
// cost what it takes to get from one layout to the other.
//
// A group of operations is a node, which holds its results while they live. If
// they can be partial, it holds only its gathered weights and unreduced
// results, for its own instant, and a second node holds each reduced value.
// Inputs and declared values are nodes too, and so is the one copy of a value
// that several nearby contractions share. After Alpa (Zheng et al., OSDI 2022).

#ifndef SHARDLENS_PLANNER_FORMULATION_H_
#define SHARDLENS_PLANNER_FORMULATION_H_

#include <cstdint>
#include <vector>

#include "planner/catalog.h"
#include "planner/menus.h"
#include "shardlens/problem.h"

namespace shardlens::planner {

struct Formulation {
  // Where a value lies. Without a node, the port has just one state.
  struct Site {
    int node = -1;
    const Port* port = nullptr;
  };

  struct Node {
    enum class Role { kGroup, kValue, kSharedCopy };

    Role role = Role::kGroup;
    // The group's root, or the value.
    int subject = 0;
    Interval interval;
    // For each strategy; the time is that of one run.
    std::vector<int64_t> compute_ns;
    std::vector<int64_t> bytes;
    int64_t repeat = 1;
  };

  struct Transfer {
    int value = 0;
    Site from;
    Site to;
    int64_t repeat = 1;
    // The transfer that makes the shared copy from which this starts, or -1.
    int source = -1;
  };

  // An operand or result, and the transfer that brings or reduces it, or -1.
  struct Slot {
    Site site;
    int transfer = -1;
  };

  struct Slots {
    // Of a root.
    int node = -1;
    std::vector<Slot> operands;
    std::vector<Slot> results;
  };

  std::vector<Node> nodes;
  std::vector<Transfer> transfers;
  // For each operation.
  std::vector<Slots> operations;
  // For each value, unless it is free.
  std::vector<Site> homes;
};

// The result refers to `catalog`.
Formulation Formulate(const Menus& menus, Style style, Catalog& catalog);

}  // namespace shardlens::planner

#endif  // SHARDLENS_PLANNER_FORMULATION_H_
