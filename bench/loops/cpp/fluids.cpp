#include "job.h"

struct Conserved {
  double rho, mx, my, energy;
};

static inline Conserved operator+(Conserved u, Conserved v) { return {u.rho + v.rho, u.mx + v.mx, u.my + v.my, u.energy + v.energy}; }
static inline Conserved operator-(Conserved u, Conserved v) { return {u.rho - v.rho, u.mx - v.mx, u.my - v.my, u.energy - v.energy}; }
static inline Conserved operator*(double s, Conserved u) { return {s * u.rho, s * u.mx, s * u.my, s * u.energy}; }
static inline Conserved turned(Conserved u) { return {u.rho, u.my, u.mx, u.energy}; }

static inline Conserved gas_flux(Conserved u, double gamma, double& speed) {
  double vx = u.mx / u.rho, vy = u.my / u.rho;
  double p = (gamma - 1) * (u.energy - 0.5 * (u.mx * vx + u.my * vy));
  speed = std::abs(vx) + std::sqrt(gamma * p / u.rho);
  return {u.mx, u.mx * vx + p, u.my * vx, (u.energy + p) * vx};
}

static inline Conserved rusanov(Conserved left, Conserved right, double gamma) {
  double sl, sr;
  Conserved fl = gas_flux(left, gamma, sl), fr = gas_flux(right, gamma, sr);
  return 0.5 * (fl + fr - std::max(sl, sr) * (right - left));
}

static void euler(Conserved* next, const Conserved* now, int n, double gamma, double ratio) {
  for (int y = 1; y < n - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < n - 1; x++) {
      int at = y * n + x;
      Conserved u = now[at];
      Conserved east = rusanov(u, now[at + 1], gamma), west = rusanov(now[at - 1], u, gamma);
      Conserved north = turned(rusanov(turned(u), turned(now[at + n]), gamma));
      Conserved south = turned(rusanov(turned(now[at - n]), turned(u), gamma));
      next[at] = u - ratio * ((east - west) + (north - south));
    }
}
JOB(euler);

constexpr double velocities[19][3] = {
    {0, 0, 0}, {1, 0, 0},   {-1, 0, 0}, {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1}, {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},
    {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};
constexpr double weights[19] = {1. / 3,  1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 36, 1. / 36, 1. / 36,
                                1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static void d3q19(double* f, int n, double omega) {
  long cells = long(n) * n * n;
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
#pragma GCC ivdep
      for (int x = 0; x < n; x++) {
        long at = (long(z) * n + y) * n + x;
        double rho = 0, ux = 0, uy = 0, uz = 0;
#pragma GCC unroll 19
        for (int q = 0; q < 19; q++) {
          double fq = f[q * cells + at];
          rho += fq;
          ux += velocities[q][0] * fq;
          uy += velocities[q][1] * fq;
          uz += velocities[q][2] * fq;
        }
        ux /= rho, uy /= rho, uz /= rho;
        double u2 = ux * ux + uy * uy + uz * uz;
#pragma GCC unroll 19
        for (int q = 0; q < 19; q++) {
          double cu = velocities[q][0] * ux + velocities[q][1] * uy + velocities[q][2] * uz;
          double equilibrium = weights[q] * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * u2);
          f[q * cells + at] += omega * (equilibrium - f[q * cells + at]);
        }
      }
}
JOB(d3q19);

static void acoustic(float* next, const float* now, const float* before, const float* courant, int n) {
  constexpr int radius = 4;
  constexpr float c[radius + 1] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
  long row = n, plane = row * n;
  for (int z = radius; z < n - radius; z++)
    for (int y = radius; y < n - radius; y++)
#pragma GCC ivdep
      for (int x = radius; x < n - radius; x++) {
        long at = z * plane + y * row + x;
        float laplacian = 3 * c[0] * now[at];
        for (int r = 1; r <= radius; r++)
          laplacian += c[r] * (now[at + r] + now[at - r] + now[at + r * row] + now[at - r * row] + now[at + r * plane] + now[at - r * plane]);
        next[at] = 2 * now[at] - before[at] + courant[at] * courant[at] * laplacian;
      }
}
JOB(acoustic);

static inline double between(double a, double b, double t) { return a + t * (b - a); }

static void advect(double* next, const double* q, const double* u, const double* v, int ny, int nx, double dt) {
  for (int y = 0; y < ny; y++)
#pragma GCC ivdep
    for (int x = 0; x < nx; x++) {
      double from_x = x - dt * u[y * nx + x], from_y = y - dt * v[y * nx + x];
      double floor_x = std::floor(from_x), floor_y = std::floor(from_y);
      double s = from_x - floor_x, t = from_y - floor_y;
      int x0 = (int(floor_x) + 2 * nx) % nx, y0 = (int(floor_y) + 2 * ny) % ny;
      int x1 = (x0 + 1) % nx, y1 = (y0 + 1) % ny;
      next[y * nx + x] = between(between(q[y0 * nx + x0], q[y0 * nx + x1], s), between(q[y1 * nx + x0], q[y1 * nx + x1], s), t);
    }
}
JOB(advect);
