// Times serial Kokkos on one job of the benchmark.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Kokkos::View;

template <class F> void report(F run) {
  using clock = std::chrono::steady_clock;
  auto since = [](clock::time_point t) { return std::chrono::duration<double>(clock::now() - t).count(); };
  double best = 1e9;
  auto start = clock::now();
  for (int runs = 0; runs < 5 || since(start) < 0.5; runs++) {
    auto begin = clock::now();
    run();
    Kokkos::fence();
    best = std::min(best, since(begin));
  }
  std::printf("%g\n", best);
}

template <class V, class... N> V random_view(N... extents) {
  V v("v", extents...);
  for (size_t i = 0; i < v.span(); i++) v.data()[i] = 1 + 100 * drand48();
  return v;
}

template <class Data, class... N> void relayout(N... extents) {
  auto src = random_view<View<Data, LayoutRight>>(extents...);
  auto dst = random_view<View<Data, LayoutLeft>>(extents...);
  report([&] { Kokkos::deep_copy(dst, src); });
}

// One parallel loop around two plain ones, which vectorises better than MDRangePolicy.
// With int indices GCC would gather.
void stencil(long n) {
  auto s = random_view<View<double***, LayoutRight>>(n, n, n), d = random_view<View<double***, LayoutRight>>(n, n, n);
  report([&] {
    Kokkos::parallel_for(Kokkos::RangePolicy<>(1, n - 1), [=](long i) {
      for (long j = 1; j < n - 1; j++)
#pragma GCC ivdep
        for (long k = 1; k < n - 1; k++)
          d(i, j, k) = 0.4 * s(i, j, k) + 0.1 * (s(i - 1, j, k) + s(i + 1, j, k) + s(i, j - 1, k) + s(i, j + 1, k) + s(i, j, k - 1) + s(i, j, k + 1));
    });
  });
}

void add(int n) {
  auto d = random_view<View<double*>>(n), a = random_view<View<double*>>(n), b = random_view<View<double*>>(n);
  report([&] { Kokkos::parallel_for(n, [=](long i) { d(i) = a(i) + b(i); }); });
}

volatile double sink;

void sum(int n) {
  auto a = random_view<View<double*>>(n);
  report([&] {
    double total;
    Kokkos::parallel_reduce(n, [=](long i, double& part) { part += a(i); }, total);
    sink = total;
  });
}

int main(int argc, char** argv) {
  std::string job = argc > 1 ? argv[1] : "";
  Kokkos::ScopeGuard guard;
  if (job == "") std::printf("%d.%d.%d\n", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100);
  if (job == "op=Copy/type=float64/shape=4096x4096") relayout<double**>(4096, 4096);
  if (job == "op=Copy/type=float64/shape=4000x3000") relayout<double**>(4000, 3000);
  if (job == "op=Copy/type=float64/shape=256x256") relayout<double**>(256, 256);
  if (job == "op=Copy/type=float64/shape=256x256x256") relayout<double***>(256, 256, 256);
  if (job == "op=Copy/type=float32/shape=16x16x16x16x16x16") relayout<float******>(16, 16, 16, 16, 16, 16);
  if (job == "op=Copy/type=uint8/shape=2160x3840x3") relayout<unsigned char**>(2160 * 3840, 3);
  if (job == "op=Copy/type=uint8/shape=3x2160x3840") relayout<unsigned char**>(3, 2160 * 3840);
  if (job == "op=Combine/shape=258x258x258") stencil(258);
  if (job == "op=Combine/shape=50x50x50") stencil(50);
  if (job == "op=Add/len=16M") add(16 << 20);
  if (job == "op=Sum/len=16M") sum(16 << 20);
  if (job == "op=Sum/len=32K") sum(32 << 10);
}
