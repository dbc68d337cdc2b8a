#include "job.h"

static void fir(float* out, const float* in, const float* taps, int n, int length) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < length; k++) sum += taps[k] * in[i + length - 1 - k];
    out[i] = sum;
  }
}
JOB(fir);

struct Phasor {
  float re, im;
};

static void mix(Phasor* out, const Phasor* a, const Phasor* b, int n) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++) out[i] = {a[i].re * b[i].re - a[i].im * b[i].im, a[i].re * b[i].im + a[i].im * b[i].re};
}
JOB(mix);
