#include "job.h"

static void heat(double* next, const double* u, int n, double r) {
  const long row = n, plane = row * n;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
#pragma GCC ivdep
      for (int k = 1; k < n - 1; k++) {
        long at = i * plane + j * row + k;
        double around = u[at - plane] + u[at + plane] + u[at - row] + u[at + row] + u[at - 1] + u[at + 1];
        next[at] = (1 - 6 * r) * u[at] + r * around;
      }
}
JOB(heat);

static inline double periodic_laplacian(const double* a, int n, int m, int i, int j) {
  return a[(i + n - 1) % n * m + j] + a[(i + 1) % n * m + j] + a[i * m + (j + m - 1) % m] + a[i * m + (j + 1) % m] - 4 * a[i * m + j];
}

static void gray_scott(double* un, double* vn, const double* u, const double* v, int n, int m, double du, double dv, double f, double k, double dt) {
  for (int i = 0; i < n; i++)
#pragma GCC ivdep
    for (int j = 0; j < m; j++) {
      double a = u[i * m + j], b = v[i * m + j], r = a * b * b;
      un[i * m + j] = a + dt * (du * periodic_laplacian(u, n, m, i, j) - r + f * (1 - a));
      vn[i * m + j] = b + dt * (dv * periodic_laplacian(v, n, m, i, j) + r - (f + k) * b);
    }
}
JOB(gray_scott);

constexpr int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1}, OPP[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constexpr double W[9] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static inline double feq(int q, double rho, double ux, double uy) {
  double cu = 3 * (CX[q] * ux + CY[q] * uy);
  return W[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

// The interior leaves out the tests for walls, so that it is vectorised.
template <bool walls>
static inline void lbm_point(double* dst, const double* src, long ny, long nx, double omega, double lid, long y, long x) {
  double f[9], rho = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
  for (int q = 0; q < 9; q++) {
    long sy = y - CY[q], sx = x - CX[q];
    if (walls && (sy < 0 || sy >= ny || sx < 0 || sx >= nx)) {
      f[q] = src[(OPP[q] * ny + y) * nx + x];
      if (sy >= ny) f[q] += 6 * W[q] * CX[q] * lid;
    } else {
      f[q] = src[(q * ny + sy) * nx + sx];
    }
    rho += f[q];
    ux += CX[q] * f[q];
    uy += CY[q] * f[q];
  }
  ux /= rho;
  uy /= rho;
#pragma GCC unroll 9
  for (int q = 0; q < 9; q++) dst[(q * ny + y) * nx + x] = f[q] + omega * (feq(q, rho, ux, uy) - f[q]);
}

static void lbm(double* dst, const double* src, int ny, int nx, double omega, double lid) {
  for (int y = 0; y < ny; y++)
#pragma GCC ivdep
    for (int x = 0; x < nx; x++) lbm_point<true>(dst, src, ny, nx, omega, lid, y, x);
}
JOB(lbm);

static void lbm_interior(double* dst, const double* src, int ny, int nx, double omega, double lid) {
  for (int y = 1; y < ny - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < nx - 1; x++) lbm_point<false>(dst, src, ny, nx, omega, lid, y, x);
}
JOB(lbm_interior);

static void fdtd(float* ex, float* ey, float* ez, float* hx, float* hy, float* hz, const uint8_t* material, const float* ca, const float* cb, int n, float ch) {
  const long row = n, plane = row * n;
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j < n - 1; j++)
#pragma GCC ivdep
      for (int k = 0; k < n - 1; k++) {
        long at = i * plane + j * row + k;
        float x = ex[at], y = ey[at], z = ez[at];
        hx[at] -= ch * ((ez[at + row] - z) - (ey[at + 1] - y));
        hy[at] -= ch * ((ex[at + 1] - x) - (ez[at + plane] - z));
        hz[at] -= ch * ((ey[at + plane] - y) - (ex[at + row] - x));
      }
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
#pragma GCC ivdep
      for (int k = 1; k < n - 1; k++) {
        long at = i * plane + j * row + k;
        int m = material[at];
        float a = ca[m], b = cb[m], x = hx[at], y = hy[at], z = hz[at];
        ex[at] = a * ex[at] + b * ((z - hz[at - row]) - (y - hy[at - 1]));
        ey[at] = a * ey[at] + b * ((x - hx[at - 1]) - (z - hz[at - plane]));
        ez[at] = a * ez[at] + b * ((y - hy[at - plane]) - (x - hx[at - row]));
      }
}
JOB(fdtd);

struct Particle {
  double x, y, vx, vy;
};

static void particles(Particle* all, double* rho, const double* ex, const double* ey, int count, int n, double dt) {
  for (int k = 0; k < count; k++) {
    Particle p = all[k];
    int i = int(p.x), j = int(p.y), i1 = (i + 1) % n, j1 = (j + 1) % n;
    double a = p.x - i, b = p.y - j;
    double w0 = (1 - a) * (1 - b), w1 = (1 - a) * b, w2 = a * (1 - b), w3 = a * b;
    int c0 = i * n + j, c1 = i * n + j1, c2 = i1 * n + j, c3 = i1 * n + j1;
    rho[c0] += w0;
    rho[c1] += w1;
    rho[c2] += w2;
    rho[c3] += w3;
    p.vx += dt * (w0 * ex[c0] + w1 * ex[c1] + w2 * ex[c2] + w3 * ex[c3]);
    p.vy += dt * (w0 * ey[c0] + w1 * ey[c1] + w2 * ey[c2] + w3 * ey[c3]);
    double x = p.x + dt * p.vx, y = p.y + dt * p.vy, side = n;
    all[k] = {x - side * std::floor(x / side), y - side * std::floor(y / side), p.vx, p.vy};
  }
}
JOB(particles);
