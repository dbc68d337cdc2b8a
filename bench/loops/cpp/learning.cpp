#include <cfloat>

#include "job.h"

static void softmax(double* p, const double* scores, int rows, int columns) {
#pragma GCC ivdep
  for (int i = 0; i < rows; i++) {
    const double* in = scores + i * columns;
    double* out = p + i * columns;
    double top = -INFINITY, sum = 0;
    for (int j = 0; j < columns; j++) top = std::max(top, in[j]);
    for (int j = 0; j < columns; j++) {
      double e = std::exp(in[j] - top);
      out[j] = e;
      sum += e;
    }
    for (int j = 0; j < columns; j++) out[j] /= sum;
  }
}
JOB(softmax);

static void k_means(int32_t* labels, const float* samples, const float* centres, int n, int count, int dimensions) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    int nearest = 0;
    float least = FLT_MAX;
    for (int c = 0; c < count; c++) {
      float distance = 0;
      for (int k = 0; k < dimensions; k++) {
        float gap = samples[i * dimensions + k] - centres[c * dimensions + k];
        distance += gap * gap;
      }
      if (distance < least) {
        nearest = c;
        least = distance;
      }
    }
    labels[i] = nearest;
  }
}
JOB(k_means);

static void column_stats(double* mean, double* variance, const double* rows, int n, int columns) {
  std::fill_n(mean, columns, 0);
  std::fill_n(variance, columns, 0);
  for (int i = 0; i < n; i++)
#pragma GCC ivdep
    for (int j = 0; j < columns; j++) mean[j] += rows[i * columns + j];
  for (int j = 0; j < columns; j++) mean[j] /= n;
  for (int i = 0; i < n; i++)
#pragma GCC ivdep
    for (int j = 0; j < columns; j++) {
      double deviation = rows[i * columns + j] - mean[j];
      variance[j] += deviation * deviation;
    }
  for (int j = 0; j < columns; j++) variance[j] /= n - 1;
}
JOB(column_stats);
