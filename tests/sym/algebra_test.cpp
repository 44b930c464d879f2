// Holds the symbolic algebra to plain integer arithmetic, on seeded random expressions.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/error.h"
#include "sym/evaluate.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

constexpr int kPoints = 12;

/// An expression, and its value at each point as plain arithmetic gives it.
struct Pair {
  Expr expr;
  std::array<int64_t, kPoints> values;
};

int64_t floor_of(int64_t a, int64_t b) {
  return static_cast<int64_t>(std::floor(static_cast<long double>(a) / b));
}

class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {
    for (const Interval range : {Interval::at_least(1), Interval::at_least(0), Interval{2, 9}, Interval{}}) {
      Pair& symbol = symbols_.emplace_back(Pair{scope_.symbol(fmt::format("s{}", symbols_.size()), range), {}});
      for (int i = 0; i < kPoints; ++i) {
        symbol.values[i] =
            between(std::max<int64_t>(range.lo, -9), std::min<int64_t>(range.hi, i < 6 ? 4 : 40));
        points[i].emplace_back(symbol.values[i]);
      }
    }
  }

  Pair make(int depth) {
    if (depth == 0 || between(0, 9) == 0)
      return between(0, 2) == 0 ? constant(between(-4, 8)) : symbols_[between(0, 3)];
    const Pair a = make(depth - 1);
    const Pair b = make(depth - 1);
    const Pair divisor = between(0, 3) == 0 ? symbols_[2 * between(0, 1)]
                                            : constant(between(1, 8) * (between(0, 5) == 0 ? -1 : 1));
    using I = int64_t;
    switch (between(0, 12)) {
      case 0: return zip(a.expr + b.expr, a, b, [](I x, I y) { return x + y; });
      case 1: return zip(a.expr - b.expr, a, b, [](I x, I y) { return x - y; });
      case 2: return zip(a.expr * divisor.expr, a, divisor, [](I x, I y) { return x * y; });
      case 3: return zip(floor_div(a.expr, divisor.expr), a, divisor, floor_of);
      case 4: return zip(ceil_div(a.expr, divisor.expr), a, divisor, [](I x, I y) { return -floor_of(-x, y); });
      case 5: return zip(truncating_div(a.expr, divisor.expr), a, divisor, [](I x, I y) { return x / y; });
      case 6:
        return zip(mod(a.expr, divisor.expr), a, divisor, [](I x, I y) { return x - y * floor_of(x, y); });
      case 7: return zip(min(a.expr, b.expr), a, b, [](I x, I y) { return std::min(x, y); });
      case 8: return zip(max(a.expr, b.expr), a, b, [](I x, I y) { return std::max(x, y); });
      case 9: return zip(less(a.expr, b.expr), a, b, [](I x, I y) { return I{x < y ? 1 : 0}; });
      case 10: return zip(equal(a.expr, b.expr), a, b, [](I x, I y) { return I{x == y ? 1 : 0}; });
      case 11: return zip(abs(a.expr), a, b, [](I x, I /*unused*/) { return std::abs(x); });
      default: return scaled(a);
    }
  }

  std::array<Assignment, kPoints> points;

 private:
  int64_t between(int64_t lo, int64_t hi) { return lo + static_cast<int64_t>(random_() % (hi - lo + 1)); }

  static Pair constant(int64_t value) {
    Pair pair{value, {}};
    pair.values.fill(value);
    return pair;
  }

  template <class Op>
  static Pair zip(Expr expr, const Pair& a, const Pair& b, Op op) {
    Pair pair{expr, {}};
    std::ranges::transform(a.values, b.values, pair.values.begin(), op);
    return pair;
  }

  /// As a Resize computes a size.
  Pair scaled(const Pair& a) {
    const float scale = std::array{0.5F, 2.0F, 0.3F, 1.5F, 0.125F}[between(0, 4)];
    const Real product =
        apply(RealOp::Mul, Precision::Single, from_integer(a.expr, Precision::Single), Real{scale});
    return zip(truncate(apply(RealOp::Floor, Precision::Single, product)), a, a,
               [scale](int64_t x, int64_t /*unused*/) {
                 return static_cast<int64_t>(std::floor(static_cast<float>(x) * scale));
               });
  }

  std::mt19937_64 random_;
  Scope scope_;
  std::vector<Pair> symbols_;
};

template <class Property>
void for_random_pairs(Property property) {
  constexpr int kSeeds = 3000;
  int tried = 0;
  for (int seed = 0; seed < kSeeds && !testing::Test::HasFailure(); ++seed) {
    Generator generator(seed);
    try {
      const Pair a = generator.make(1 + seed % 4);
      const Pair b = generator.make(1 + seed % 3);
      SCOPED_TRACE(fmt::format("seed {}: {} and {}", seed, to_string(a.expr), to_string(b.expr)));
      for (int i = 0; i < kPoints; ++i) property(a.expr, b.expr, a.values[i], b.values[i], generator.points[i]);
      ++tried;
    } catch (const Declined&) {
    }
  }
  EXPECT_GT(tried, kSeeds * 9 / 10);
}

TEST(Algebra, EvaluatesLikeIntegers) {
  for_random_pairs([](Expr a, Expr b, int64_t x, int64_t y, const Assignment& point) {
    EXPECT_EQ(evaluate(a, point), x);
    EXPECT_EQ(evaluate(a * b, point), x * y);
  });
}

TEST(Algebra, BoundsHold) {
  for_random_pairs([](Expr a, Expr /*b*/, int64_t x, int64_t /*y*/, const Assignment& point) {
    EXPECT_TRUE(bounds(a).contains(x));
    std::vector<Interval> around;
    for (const auto& value : point) around.push_back({*value, *value + 1});
    EXPECT_TRUE(bounds_within(a, around).contains(x));
  });
}

TEST(Algebra, ProofsAreSound) {
  for_random_pairs([](Expr a, Expr b, int64_t x, int64_t y, const Assignment& /*point*/) {
    EXPECT_TRUE(!proves_at_most(a, b) || x <= y);
    EXPECT_TRUE(!proves_less(a, b) || x < y);
    EXPECT_TRUE(!proves_different(a, b) || x != y);
  });
}

TEST(Algebra, EqualSizesHaveOneForm) {
  Scope scope;
  const Expr n = scope.symbol("n", Interval::at_least(1));
  const Expr m = scope.symbol("m", Interval::at_least(1));
  EXPECT_EQ((n + 1) * (m + 2), n * m + 2 * n + m + 2);
  EXPECT_EQ(floor_div(n * m * 6, m * 3), 2 * n);
  EXPECT_EQ(floor_div(floor_div(n, 2), 4), floor_div(n, 8));
  EXPECT_EQ(min(n, n + m), n);
  EXPECT_EQ(bounds(n - 4 * floor_div(n, 4)), (Interval{0, 3}));
}

TEST(Algebra, TheLargestNumbersGiveTheRightAnswerOrNone) {
  constexpr int64_t kEdges[] = {INT64_MIN,     INT64_MIN + 1, -(int64_t{1} << 62), -3, -1, 1, 2,
                                INT64_MAX - 1, INT64_MAX};
  int answers = 0;
  for (const int64_t slope : kEdges) {
    for (const int64_t offset : kEdges) {
      for (const int64_t divisor : kEdges) {
        Scope scope;
        try {
          const Expr line = scope.symbol("n", Interval::at_least(0)) * slope + offset;
          const auto at_zero = evaluate(floor_div(line, divisor), {0});
          EXPECT_TRUE(!at_zero || *at_zero == floor_div(Expr(offset), divisor).offset());
          answers += at_zero ? 1 : 0;
          EXPECT_FALSE(proves_different(line, offset));
          floor_div(Expr(divisor), line);
        } catch (const Declined&) {
        }
      }
    }
  }
  EXPECT_GT(answers, 100);
}

TEST(Algebra, DeclinesRatherThanWraps) {
  EXPECT_THROW(Expr(int64_t{1} << 62) * 4, Declined);
  EXPECT_THROW(floor_div(Expr(1), 0), Declined);
}

}  // namespace
}  // namespace trtmend::sym
