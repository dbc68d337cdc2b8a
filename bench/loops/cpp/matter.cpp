#include "job.h"

struct Vec3 {
  double x, y, z;
};

static inline double nearest_image(double d, double box) { return d - box * std::nearbyint(d / box); }

static void lennard_jones(Vec3* force, const Vec3* position, const int32_t* neighbours, const int32_t* counts, double* total, int atoms, int width, double box, double cutoff) {
  double energy = 0;
  for (int i = 0; i < atoms; i++) {
    Vec3 p = position[i], sum = {0, 0, 0};
    for (int k = 0; k < counts[i]; k++) {
      const Vec3& q = position[neighbours[long(i) * width + k]];
      double dx = nearest_image(p.x - q.x, box), dy = nearest_image(p.y - q.y, box), dz = nearest_image(p.z - q.z, box);
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 >= cutoff * cutoff) continue;
      double inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
      double push = 48 * inverse2 * inverse6 * (inverse6 - 0.5);
      sum.x += push * dx;
      sum.y += push * dy;
      sum.z += push * dz;
      energy += 2 * inverse6 * (inverse6 - 1);
    }
    force[i] = sum;
  }
  *total = energy;
}
JOB(lennard_jones);

static inline float hashed(uint32_t site, uint32_t sweep) {
  uint32_t h = site + sweep * 0x9e3779b9u;
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  return float((h ^ h >> 16) >> 8) / (1 << 24);
}

static void ising(int8_t* spins, int n, double beta, uint32_t seed) {
  static uint32_t sweeps = 0;
  uint32_t sweep = seed + sweeps++;
  float chance[5];
  for (int k = 0; k < 5; k++) chance[k] = std::exp(-4 * beta * (k - 2));
  for (int colour = 0; colour < 2; colour++)
    for (int y = 0; y < n; y++)
#pragma GCC ivdep
      for (int x = (y + colour) % 2; x < n; x += 2) {
        int s = spins[y * n + x];
        int field = spins[(y + n - 1) % n * n + x] + spins[(y + 1) % n * n + x] + spins[y * n + (x + n - 1) % n] + spins[y * n + (x + 1) % n];
        if (hashed(y * n + x, sweep) < chance[s * field / 2 + 2]) spins[y * n + x] = -s;
      }
}
JOB(ising);

static void traction(double* out, const double* stress, const double* normal, int n) {
#pragma GCC ivdep
  for (int p = 0; p < n; p++)
    for (int i = 0; i < 3; i++) {
      double sum = 0;
      for (int j = 0; j < 3; j++) sum += stress[9 * p + 3 * i + j] * normal[3 * p + j];
      out[3 * p + i] = sum;
    }
}
JOB(traction);
