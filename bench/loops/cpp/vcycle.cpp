#include "job.h"

static inline void smooth_point(double* u, const double* f, int n, double h2, int i, int j) {
  int at = i * n + j;
  u[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1] + h2 * f[at]);
}

static void smooth(double* u, const double* f, int n, double h2, int colour) {
  for (int i = 1; i < n - 1; i++)
#pragma GCC ivdep
    for (int j = 1 + (i + 1 + colour) % 2; j < n - 1; j += 2) smooth_point(u, f, n, h2, i, j);
}

static void smooth_masked(double* u, const double* f, int n, double h2, int colour) {
  for (int i = 1; i < n - 1; i++)
#pragma GCC ivdep
    for (int j = 1; j < n - 1; j++)
      if ((i + j) % 2 == colour) smooth_point(u, f, n, h2, i, j);
}

static double residual(double* r, const double* u, const double* f, int n, double inv_h2) {
  double norm = 0;
  for (int i = 1; i < n - 1; i++)
#pragma GCC ivdep
    for (int j = 1; j < n - 1; j++) {
      int at = i * n + j;
      double x = f[at] - inv_h2 * (4 * u[at] - u[at - n] - u[at + n] - u[at - 1] - u[at + 1]);
      r[at] = x;
      norm += x * x;
    }
  return norm;
}

static void restrict_to(double* coarse, const double* fine, int m, int n) {
  constexpr double w[3] = {0.25, 0.5, 0.25};
  for (int i = 1; i < m - 1; i++)
#pragma GCC ivdep
    for (int j = 1; j < m - 1; j++) {
      double s = 0;
      for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) s += w[a] * w[b] * fine[(2 * i + a - 1) * n + 2 * j + b - 1];
      coarse[i * m + j] = s;
    }
}

static void prolong(double* fine, const double* coarse, int n, int m) {
  for (int i = 1; i < n - 1; i++)
#pragma GCC ivdep
    for (int j = 1; j < n - 1; j++) {
      int i0 = i / 2, i1 = (i + 1) / 2, j0 = j / 2, j1 = (j + 1) / 2;
      fine[i * n + j] += 0.25 * (coarse[i0 * m + j0] + coarse[i0 * m + j1] + coarse[i1 * m + j0] + coarse[i1 * m + j1]);
    }
}

// grids holds u, f and r for this spacing, and then for each coarser one.
template <auto smoother>
static double v_cycle(double* const* grids, int n) {
  double *u = grids[0], *f = grids[1], *r = grids[2];
  double h = 1.0 / (n - 1);
  for (int sweep = 0; sweep < 4; sweep++) smoother(u, f, n, h * h, sweep % 2);
  if (n == 3) return 0;
  double *coarse_u = grids[3], *coarse_f = grids[4];
  int m = n / 2 + 1;
  double norm = residual(r, u, f, n, 1 / (h * h));
  restrict_to(coarse_f, r, m, n);
  std::fill_n(coarse_u, m * m, 0.0);
  norm += v_cycle<smoother>(grids + 3, m);
  prolong(u, coarse_u, n, m);
  for (int sweep = 0; sweep < 4; sweep++) smoother(u, f, n, h * h, sweep % 2);
  return norm;
}

static void multigrid(double* norm, const std::vector<double*>& grids, int n) { *norm = v_cycle<smooth>(grids.data(), n); }
JOB(multigrid);

static void multigrid_masked(double* norm, const std::vector<double*>& grids, int n) { *norm = v_cycle<smooth_masked>(grids.data(), n); }
JOB(multigrid_masked);
