// The twins of the jobs in internal/workload/loops. A twin is a function of raw pointers and
// numbers, followed by JOB(its name). Its pointers are the job's arrays, in the order in which
// Setup made them and with the last index the fastest. Its other parameters are Work.Numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

struct Array {
  char* data;
  size_t bytes, element_size;
};

// Arguments hands out a job's arrays and numbers, each in order.
struct Arguments {
  std::vector<Array> arrays;
  std::vector<double> numbers;
  size_t arrays_taken = 0, numbers_taken = 0;

  // A vector of pointers takes all the arrays that are left.
  template <class T>
  T take() {
    if constexpr (std::is_arithmetic_v<T>) {
      return T(numbers.at(numbers_taken++));
    } else if constexpr (std::is_pointer_v<T>) {
      const Array& array = arrays.at(arrays_taken++);
      if (array.element_size != sizeof(std::remove_pointer_t<T>)) throw std::runtime_error("an array has elements of another size");
      return reinterpret_cast<T>(array.data);
    } else {
      T rest;
      while (arrays_taken < arrays.size()) rest.push_back(take<typename T::value_type>());
      return rest;
    }
  }
};

// A Binder returns the call of a twin with these arguments.
using Binder = std::function<std::function<void()>(Arguments&)>;

inline std::map<std::string, Binder> jobs;

template <class... Parameters>
bool add_job(const char* name, void (*twin)(Parameters...)) {
  jobs[name] = [twin](Arguments& from) {
    std::tuple<std::decay_t<Parameters>...> arguments{from.take<std::decay_t<Parameters>>()...};
    if (from.arrays_taken < from.arrays.size() || from.numbers_taken < from.numbers.size()) throw std::runtime_error("too many arguments");
    return [twin, arguments] { std::apply(twin, arguments); };
  };
  return true;
}

#define JOB(twin) static const bool twin##_added = add_job(#twin, twin)
