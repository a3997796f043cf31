#ifndef HOIST_GRAPH_OPS_EFFECTS_H_
#define HOIST_GRAPH_OPS_EFFECTS_H_

namespace hoist {

// What running a node does beyond computing outputs from inputs, the functions
// that it calls included.
struct Effects {
  bool is_pure() const { return *this == Effects(); }
  // Whether it matters that the node runs when nothing uses its outputs.
  bool must_run() const { return checks || writes; }
  // Whether running it twice is as good as running it once.
  bool is_repeatable() const { return !draws && !writes; }

  Effects& operator|=(const Effects& other) {
    reads |= other.reads;
    checks |= other.checks;
    draws |= other.draws;
    seeded |= other.seeded;
    writes |= other.writes;
    overwrites |= other.overwrites;
    recurses |= other.recurses;
    return *this;
  }
  friend bool operator==(const Effects&, const Effects&) = default;

  // Reads a variable or a table.
  bool reads = false;
  // Is there in order to fail on bad values.
  bool checks = false;
  // Draws random numbers; with `seeded`, from a sequence that the user fixed.
  bool draws = false;
  bool seeded = false;
  // Changes state, or may do anything at all.
  bool writes = false;
  // Overwrites the memory of an input, and so changes it for all its other
  // users. Implies `writes`.
  bool overwrites = false;
  // Calls itself, or nests calls too deeply to follow. Implies `writes`.
  bool recurses = false;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_EFFECTS_H_
