#include "job.h"

static inline double normal_cdf(double x) {
  double t = 1 / (1 + 0.2316419 * std::abs(x));
  double polynomial = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  double tail = 0.3989422804014327 * std::exp(-0.5 * x * x) * polynomial;
  return x > 0 ? 1 - tail : tail;
}

static void black_scholes(double* call, double* put, const double* spot, const double* strike, const double* years, int n, double rate, double volatility) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    double s = spot[i], k = strike[i], t = years[i];
    double spread = volatility * std::sqrt(t);
    double d1 = (std::log(s / k) + (rate + 0.5 * volatility * volatility) * t) / spread;
    double n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    double discounted = k * std::exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
  }
}
JOB(black_scholes);

static void binomial(double* earlier, const double* later, const double* spot, int n, double up, double down, double strike) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    double held = up * later[i + 1] + down * later[i];
    earlier[i] = std::max(held, strike - spot[i]);
  }
}
JOB(binomial);
