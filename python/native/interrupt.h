// Long library calls that Ctrl-C can end.

#ifndef SHARDLENS_PYTHON_NATIVE_INTERRUPT_H_
#define SHARDLENS_PYTHON_NATIVE_INTERRUPT_H_

#include <pybind11/pybind11.h>

#include <chrono>
#include <future>
#include <stop_token>

#include "casters.h"

namespace shardlens::python {

// A thread of its own or, if the system has none left, that of whoever waits.
inline constexpr std::launch kOwnThread =
    std::launch::async | std::launch::deferred;

// Calls `function(stop_token)` without the GIL, and unwraps what it returns. If
// a signal's handler raises meanwhile, requests the stop, and raises that.
template <typename Function>
auto CallInterruptibly(const Function& function) {
  constexpr std::chrono::milliseconds kPause(20);
  std::stop_source stop;
  auto outcome =
      std::async(kOwnThread, [&] { return function(stop.get_token()); });
  const auto running = [&] {
    const pybind11::gil_scoped_release release;
    return outcome.wait_for(kPause) == std::future_status::timeout;
  };
  while (running()) {
    if (PyErr_CheckSignals() == 0) continue;
    stop.request_stop();
    while (running()) {
    }
    throw pybind11::error_already_set();
  }
  return CallReleased([&] { return outcome.get(); });
}

}  // namespace shardlens::python

#endif  // SHARDLENS_PYTHON_NATIVE_INTERRUPT_H_
