#include "job.h"

struct Body {
  double x, y, z, mass;
};

static void n_body(double* acceleration, const Body* bodies, int n, double softening) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    Body p = bodies[i];
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      Body q = bodies[j];
      double dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = q.mass / (r2 * std::sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
  }
}
JOB(n_body);

struct Flux {
  double mass, across, along;
};

static inline Flux flux(double h, double across, double along, double gravity) {
  double speed = across / h;
  return {across, across * speed + 0.5 * gravity * h * h, along * speed};
}

static inline double mean_around(const double* p, int nx) { return 0.25 * (p[1] + p[-1] + p[nx] + p[-nx]); }

static void shallow_water(double* next_h, double* next_hu, double* next_hv, const double* h, const double* hu, const double* hv, int ny, int nx, double gravity, double ratio) {
  for (int y = 1; y < ny - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < nx - 1; x++) {
      int at = y * nx + x;
      Flux e = flux(h[at + 1], hu[at + 1], hv[at + 1], gravity);
      Flux w = flux(h[at - 1], hu[at - 1], hv[at - 1], gravity);
      Flux n = flux(h[at + nx], hv[at + nx], hu[at + nx], gravity);
      Flux s = flux(h[at - nx], hv[at - nx], hu[at - nx], gravity);
      next_h[at] = mean_around(h + at, nx) - ratio * (e.mass - w.mass + n.mass - s.mass);
      next_hu[at] = mean_around(hu + at, nx) - ratio * (e.across - w.across + n.along - s.along);
      next_hv[at] = mean_around(hv + at, nx) - ratio * (e.along - w.along + n.across - s.across);
    }
}
JOB(shallow_water);
