#include "job.h"

static void upwind(double* next, const double* q, const double* u, const double* v, int n, double ratio) {
  for (long y = 1; y < n - 1; y++)
#pragma GCC ivdep
    for (long x = 1; x < n - 1; x++) {
      long at = y * n + x;
      double dx = u[at] > 0 ? q[at] - q[at - 1] : q[at + 1] - q[at];
      double dy = v[at] > 0 ? q[at] - q[at - n] : q[at + n] - q[at];
      next[at] = q[at] - ratio * (u[at] * dx + v[at] * dy);
    }
}
JOB(upwind);

static void obstacle(float* next, const float* u, const uint8_t* solid, int n) {
  for (long y = 1; y < n - 1; y++)
#pragma GCC ivdep
    for (long x = 1; x < n - 1; x++) {
      long at = y * n + x;
      if (solid[at]) continue;
      next[at] = 0.25f * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
    }
}
JOB(obstacle);

static void tridiagonal(double* x, double* scratch, const double* diagonal, const double* right, int n, double side) {
#pragma GCC ivdep
  for (long row = 0; row < n; row++) {
    double c = 0, d = 0;
    for (long at = row * n; at < (row + 1) * n; at++) {
      double pivot = 1 / (diagonal[at] - side * c);
      scratch[at] = c = side * pivot;
      x[at] = d = (right[at] - side * d) * pivot;
    }
    for (long at = (row + 1) * n - 2; at >= row * n; at--) x[at] = d = x[at] - scratch[at] * d;
  }
}
JOB(tridiagonal);

struct Ball {
  double height, speed;
};

static void bounce(Ball* balls, int n, double dt) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    Ball& b = balls[i];
    b.height += dt * b.speed;
    if (b.height < 0 || b.height > 3) b.speed = -b.speed;
  }
}
JOB(bounce);
