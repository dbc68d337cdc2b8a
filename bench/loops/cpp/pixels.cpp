#include "job.h"

static void brighten(uint8_t* dst, const uint8_t* src, int n, int amount) {
  for (int y = 0; y < n; y++)
#pragma GCC ivdep
    for (int x = 0; x < n; x++) dst[y * n + x] = std::min(std::max(src[y * n + x] + amount, 0), 255);
}
JOB(brighten);

struct Rgba {
  uint8_t r, g, b, a;
};

static inline uint8_t mixed(uint8_t top, uint8_t bottom, uint8_t alpha) { return (top * alpha + bottom * (255 - alpha)) / 255; }

static void blend(Rgba* dst, const Rgba* top, const Rgba* bottom, int n) {
  for (int y = 0; y < n; y++)
#pragma GCC ivdep
    for (int x = 0; x < n; x++) {
      const Rgba &p = top[y * n + x], &q = bottom[y * n + x];
      dst[y * n + x] = {mixed(p.r, q.r, p.a), mixed(p.g, q.g, p.a), mixed(p.b, q.b, p.a), 255};
    }
}
JOB(blend);

static void dilate(float* dst, const float* src, int n) {
  for (int y = 1; y < n - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < n - 1; x++) {
      float top = src[y * n + x];
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) top = std::max(top, src[(y + dy) * n + x + dx]);
      dst[y * n + x] = top;
    }
}
JOB(dilate);

static void halve(float* dst, const float* src, int n) {
  for (int y = 0; y < n; y++) {
    const float *upper = src + 4L * y * n, *lower = upper + 2 * n;
#pragma GCC ivdep
    for (int x = 0; x < n; x++) dst[y * n + x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / 4;
  }
}
JOB(halve);

static void noise(float* dst, int n, uint32_t seed) {
  for (int y = 0; y < n; y++)
#pragma GCC ivdep
    for (int x = 0; x < n; x++) {
      uint32_t h = uint32_t(x) * 374761393u + uint32_t(y) * 668265263u + seed;
      h = (h ^ h >> 13) * 1274126177u;
      dst[y * n + x] = float((h ^ h >> 16) >> 8) / (1 << 24);
    }
}
JOB(noise);
