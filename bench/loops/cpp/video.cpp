#include "job.h"

struct Rgb24 {
  uint8_t r, g, b;
};

static void yuv420(uint8_t* luma, uint8_t* cb, uint8_t* cr, const Rgb24* src, int n) {
  int half = n / 2;
  for (int y = 0; y < half; y++)
#pragma GCC ivdep
    for (int x = 0; x < half; x++) {
      int r = 0, g = 0, b = 0;
      for (int dy = 0; dy < 2; dy++)
        for (int dx = 0; dx < 2; dx++) {
          int at = (2 * y + dy) * n + 2 * x + dx;
          Rgb24 p = src[at];
          luma[at] = ((66 * p.r + 129 * p.g + 25 * p.b + 128) >> 8) + 16;
          r += p.r, g += p.g, b += p.b;
        }
      r = (r + 2) / 4, g = (g + 2) / 4, b = (b + 2) / 4;
      cb[y * half + x] = ((-38 * r - 74 * g + 112 * b + 128) >> 8) + 128;
      cr[y * half + x] = ((112 * r - 94 * g - 18 * b + 128) >> 8) + 128;
    }
}
JOB(yuv420);

static inline uint8_t least(uint8_t a, uint8_t b) { return a < b ? a : b; }
static inline uint8_t most(uint8_t a, uint8_t b) { return a < b ? b : a; }
static inline uint8_t middle_of(uint8_t a, uint8_t b, uint8_t c) { return most(least(a, b), least(most(a, b), c)); }

static void median(uint8_t* dst, const uint8_t* src, int n) {
  for (int y = 1; y < n - 1; y++)
#pragma GCC ivdep
    for (int x = 1; x < n - 1; x++) {
      uint8_t low[3], middle[3], high[3];
      for (int k = 0; k < 3; k++) {
        uint8_t a = src[(y - 1) * n + x + k - 1], b = src[y * n + x + k - 1], c = src[(y + 1) * n + x + k - 1];
        low[k] = least(least(a, b), c), middle[k] = middle_of(a, b, c), high[k] = most(most(a, b), c);
      }
      dst[y * n + x] = middle_of(most(most(low[0], low[1]), low[2]), middle_of(middle[0], middle[1], middle[2]), least(least(high[0], high[1]), high[2]));
    }
}
JOB(median);
