#include "job.h"

static inline int clamp(int i, int n) { return std::min(std::max(i, 0), n - 1); }

static void blur(uint8_t* dst, const uint8_t* src, int h, int w) {
  for (int y = 0; y < h; y++)
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += src[clamp(y + dy, h) * w + clamp(x + dx, w)];
      dst[y * w + x] = sum / 9;
    }
}
JOB(blur);

static void grey(uint8_t* dst, const uint8_t* rgb, int h, int w) {
  for (int y = 0; y < h; y++)
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      const uint8_t* pixel = rgb + 3L * (y * w + x);
      dst[y * w + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
    }
}
JOB(grey);

static void sobel(float* dst, const float* src, int h, int w) {
  for (int y = 1; y < h - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < w - 1; x++) {
      const float* p = src + y * w + x;
      float gx = p[-w + 1] + 2 * p[1] + p[w + 1] - p[-w - 1] - 2 * p[-1] - p[w - 1];
      float gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[-w + 1];
      dst[y * w + x] = std::sqrt(gx * gx + gy * gy);
    }
}
JOB(sobel);

static void convolve(float* dst, const float* src, const float* weights, int h, int w, int kh, int kw) {
  const int pitch = w + kw - 1;
  for (int y = 0; y < h; y++)
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int a = 0; a < kh; a++)
        for (int b = 0; b < kw; b++) sum += weights[a * kw + b] * src[(y + a) * pitch + x + b];
      dst[y * w + x] = sum;
    }
}
JOB(convolve);

static void warp(float* dst, const float* src, int h, int w, double angle) {
  const double sin = std::sin(angle), cos = std::cos(angle), cy = h / 2.0, cx = w / 2.0;
  for (int y = 0; y < h; y++)
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      double sx = cx + cos * (x - cx) - sin * (y - cy);
      double sy = cy + sin * (x - cx) + cos * (y - cy);
      int x0 = int(std::floor(sx)), y0 = int(std::floor(sy));
      if (x0 < 0 || y0 < 0 || x0 >= w - 1 || y0 >= h - 1) {
        dst[y * w + x] = 0;
        continue;
      }
      float a = sx - x0, b = sy - y0;
      const float* p = src + y0 * w + x0;
      float top = (1 - a) * p[0] + a * p[1];
      float bottom = (1 - a) * p[w] + a * p[w + 1];
      dst[y * w + x] = (1 - b) * top + b * bottom;
    }
}
JOB(warp);

static void histogram(int32_t* counts, const uint8_t* src, int h, int w) {
  std::fill_n(counts, 256, 0);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) counts[src[y * w + x]]++;
}
JOB(histogram);
