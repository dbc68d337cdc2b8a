#include "job.h"

static inline double gate(double open, double alpha, double beta, double dt) { return open + dt * (alpha * (1 - open) - beta * open); }
static inline double linoid(double x, double scale) { return std::abs(x / scale) < 1e-6 ? scale + x / 2 : x / (1 - std::exp(-x / scale)); }

static void hodgkin_huxley(double* vs, double* ms, double* hs, double* ns, const double* current, int cells, double dt) {
#pragma GCC ivdep
  for (int i = 0; i < cells; i++) {
    double v = vs[i];
    double m = gate(ms[i], 0.1 * linoid(v + 40, 10), 4 * std::exp(-(v + 65) / 18), dt);
    double h = gate(hs[i], 0.07 * std::exp(-(v + 65) / 20), 1 / (1 + std::exp(-(v + 35) / 10)), dt);
    double n = gate(ns[i], 0.01 * linoid(v + 55, 10), 0.125 * std::exp(-(v + 65) / 80), dt);
    double ionic = 120 * m * m * m * h * (v - 50) + 36 * n * n * n * n * (v + 77) + 0.3 * (v + 54.4);
    vs[i] = v + dt * (current[i] - ionic);
    ms[i] = m, hs[i] = h, ns[i] = n;
  }
}
JOB(hodgkin_huxley);
