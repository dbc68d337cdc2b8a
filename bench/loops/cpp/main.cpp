// Runs one twin for the command bench/loops, which sends it the data and says when to run.
//
// All on standard input and output is bytes of arrays, or doubles in this machine's form.
// First come the count of numbers, the numbers, and the count of arrays. Each array is then its
// size, its element size, its offset in a huge page, and its bytes. The program runs the twin
// once, and answers with the bytes of every array. From then on, it reads a count of runs
// and answers with the seconds that they took, until its input ends.
#include <sys/mman.h>

#include <chrono>
#include <cstdio>

#include "job.h"

static void receive(void* to, size_t bytes) {
  if (fread(to, 1, bytes, stdin) != bytes) throw std::runtime_error("the input ends too soon");
}

static double receive() {
  double x;
  receive(&x, sizeof x);
  return x;
}

// allocate places an array as its original is placed, so that both meet the same conflicts
// in the caches. It asks for huge pages where the library does.
static char* allocate(size_t bytes, size_t offset) {
  constexpr size_t huge_page = 2 << 20, min_huge = 16 << 20;
  size_t length = bytes + huge_page;
  void* block = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::runtime_error("out of memory");
#ifdef MADV_HUGEPAGE
  if (bytes >= min_huge) madvise(block, length, MADV_HUGEPAGE);
#endif
  return static_cast<char*>(block) + (offset - reinterpret_cast<uintptr_t>(block)) % huge_page;
}

static Arguments receive_arguments() {
  Arguments arguments;
  arguments.numbers.resize(size_t(receive()));
  for (double& number : arguments.numbers) number = receive();
  arguments.arrays.resize(size_t(receive()));
  for (Array& array : arguments.arrays) {
    array.bytes = size_t(receive());
    array.element_size = size_t(receive());
    array.data = allocate(array.bytes, size_t(receive()));
    receive(array.data, array.bytes);
  }
  return arguments;
}

static void serve(const std::string& name) {
  if (!jobs.count(name)) throw std::runtime_error("there is no such twin");
  Arguments arguments = receive_arguments();
  std::function<void()> run = jobs[name](arguments);
  run();
  for (const Array& array : arguments.arrays) fwrite(array.data, 1, array.bytes, stdout);
  fflush(stdout);
  for (double runs; fread(&runs, sizeof runs, 1, stdin) == 1;) {
    auto begin = std::chrono::steady_clock::now();
    for (long i = 0; i < long(runs); i++) run();
    double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
    fwrite(&seconds, sizeof seconds, 1, stdout);
    fflush(stdout);
  }
}

// Without the name of a job, it prints the compiler's version.
int main(int argc, char** argv) {
  if (argc < 2) {
    puts(__VERSION__);
    return 0;
  }
  try {
    serve(argv[1]);
  } catch (const std::exception& e) {
    fprintf(stderr, "%s in C++: %s\n", argv[1], e.what());
    return 1;
  }
}
