#include "job.h"

static void life(uint8_t* next, const uint8_t* cells, int h, int w) {
  for (int y = 0; y < h; y++) {
    const uint8_t *up = cells + (y + h - 1) % h * w, *row = cells + y * w, *down = cells + (y + 1) % h * w;
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      int left = (x + w - 1) % w, right = (x + 1) % w;
      uint8_t neighbours = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
      next[y * w + x] = neighbours == 3 || (neighbours == 2 && row[x] == 1);
    }
  }
}
JOB(life);

static void mandelbrot(int32_t* counts, int h, int w, int limit) {
  for (int y = 0; y < h; y++)
#pragma GCC ivdep
    for (int x = 0; x < w; x++) {
      double cr = -2 + 2.5 * x / w, ci = -1.25 + 2.5 * y / h, zr = 0, zi = 0;
      int count = 0;
      for (; count < limit; count++) {
        if (zr * zr + zi * zi > 4) break;
        double real = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = real;
      }
      counts[y * w + x] = count;
    }
}
JOB(mandelbrot);
