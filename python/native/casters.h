// How the library's totals, text and errors cross into Python.

#ifndef SHARDLENS_PYTHON_NATIVE_CASTERS_H_
#define SHARDLENS_PYTHON_NATIVE_CASTERS_H_

#include <pybind11/pybind11.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/file_error.h"

// Totals only ever leave the library, and become exact Python integers.
template <>
struct pybind11::detail::type_caster<absl::int128> {
  PYBIND11_TYPE_CASTER(absl::int128, const_name("int"));

  static handle cast(absl::int128 total, return_value_policy, handle) {
    const object high = int_(absl::Int128High64(total)) << int_(64);
    return (high | int_(absl::Int128Low64(total))).release();
  }
};

namespace shardlens::python {

// Names and messages may quote bytes of a file that are not UTF-8.
inline pybind11::str Text(std::string_view bytes) {
  return pybind11::bytes(bytes.data(), bytes.size())
      .attr("decode")("utf-8", "replace");
}

inline PyObject* ExceptionType(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
      return PyExc_ValueError;
    case absl::StatusCode::kNotFound:
      return PyExc_FileNotFoundError;
    case absl::StatusCode::kPermissionDenied:
      return PyExc_PermissionError;
    case absl::StatusCode::kInternal:
      return PyExc_RuntimeError;
    default:
      return PyExc_OSError;
  }
}

// Both raise the status as a Python exception, so they need the GIL.
inline void Unwrap(const absl::Status& status) {
  if (status.ok()) return;
  const pybind11::str message = Text(std::string(status.message()));
  const std::optional<int> error_number = io::ErrorNumber(status);
  // OSError picks the subclass that suits the number.
  const pybind11::object error =
      error_number ? pybind11::handle(PyExc_OSError)(*error_number, message)
                   : pybind11::handle(ExceptionType(status.code()))(message);
  PyErr_SetObject(pybind11::type::handle_of(error).ptr(), error.ptr());
  throw pybind11::error_already_set();
}

template <typename T>
T Unwrap(absl::StatusOr<T> outcome) {
  Unwrap(outcome.status());
  return *std::move(outcome);
}

// Calls a library function without the GIL, and unwraps what it returns.
template <typename Function>
auto CallReleased(const Function& function) {
  return Unwrap([&] {
    const pybind11::gil_scoped_release release;
    return function();
  }());
}

}  // namespace shardlens::python

#endif  // SHARDLENS_PYTHON_NATIVE_CASTERS_H_
