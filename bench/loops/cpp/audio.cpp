#include "job.h"

struct ComplexPair {
  double re, im;
};

static void fft_stage(ComplexPair* x, const ComplexPair* twiddles, int n, int half) {
  constexpr double scale = M_SQRT1_2;
  for (int start = 0; start < n; start += 2 * half)
#pragma GCC ivdep
    for (int k = 0; k < half; k++) {
      const ComplexPair &b = x[start + k + half], &w = twiddles[k];
      double re = x[start + k].re, im = x[start + k].im;
      ComplexPair t = {w.re * b.re - w.im * b.im, w.re * b.im + w.im * b.re};
      x[start + k] = {scale * (re + t.re), scale * (im + t.im)};
      x[start + k + half] = {scale * (re - t.re), scale * (im - t.im)};
    }
}
JOB(fft_stage);

struct Biquad {
  float b0, b1, b2, a1, a2;
};

struct BiquadState {
  float z1, z2;
};

static void biquads(float* out, const float* in, const Biquad* filters, BiquadState* states, int channels, int n) {
#pragma GCC ivdep
  for (int channel = 0; channel < channels; channel++) {
    Biquad f = filters[channel];
    BiquadState s = states[channel];
    for (int t = 0; t < n; t++) {
      float x = in[channel * n + t], y = f.b0 * x + s.z1;
      s.z1 = f.b1 * x - f.a1 * y + s.z2;
      s.z2 = f.b2 * x - f.a2 * y;
      out[channel * n + t] = y;
    }
    states[channel] = s;
  }
}
JOB(biquads);

static void gain(int16_t* out, const int16_t* in, int32_t* count, int n, int channels, int32_t gain) {
  int clipped = 0;
#pragma GCC ivdep
  for (int i = 0; i < n * channels; i++) {
    int32_t x = (in[i] * gain + (1 << 11)) >> 12;
    if (x > INT16_MAX) {
      x = INT16_MAX;
      clipped++;
    } else if (x < INT16_MIN) {
      x = INT16_MIN;
      clipped++;
    }
    out[i] = x;
  }
  *count = clipped;
}
JOB(gain);
