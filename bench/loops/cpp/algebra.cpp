#include "job.h"

static void sparse(const int32_t* start, const int32_t* column, const double* value, double* y, const double* x, int n) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}
JOB(sparse);

static void mat_mul(double* c, const double* a, const double* b, int rows, int columns, int inner) {
  for (int i = 0; i < rows; i++)
#pragma GCC ivdep
    for (int j = 0; j < columns; j++) {
      double sum = 0;
      for (int k = 0; k < inner; k++) sum += a[i * inner + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
}
JOB(mat_mul);

static void add_transposed(double* c, const double* a, const double* b, int rows, int columns) {
  for (int i = 0; i < rows; i++)
#pragma GCC ivdep
    for (int j = 0; j < columns; j++) c[i * columns + j] = a[i * columns + j] + b[j * rows + i];
}
JOB(add_transposed);

static void mat_vec(double* y, const double* a, const double* x, int n) {
#pragma GCC ivdep
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
JOB(mat_vec);

static void shortcut(int32_t* shorter, const int32_t* distance, int n) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) shorter[i * n + j] = distance[i * n + j];
    for (long k = 0; k < n; k++)
#pragma GCC ivdep
      for (long j = 0; j < n; j++) shorter[i * n + j] = std::min(shorter[i * n + j], distance[i * n + k] + distance[k * n + j]);
  }
}
JOB(shortcut);
