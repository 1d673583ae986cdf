// Lets each layer's bindings, in a file of their own, join `shardlens._native`:
//   const Submodule kCluster("cluster", BindCluster);
// The stub of `_native.NAME` is python/shardlens/_native/NAME.pyi.

#ifndef SHARDLENS_PYTHON_NATIVE_SUBMODULES_H_
#define SHARDLENS_PYTHON_NATIVE_SUBMODULES_H_

#include <pybind11/pybind11.h>

#include <map>
#include <string>

namespace shardlens::python {

class Submodule {
 public:
  using Binder = void (*)(pybind11::module_&);

  Submodule(const char* name, Binder bind) { Binders()[name] = bind; }

  // In order of name.
  static void BindAll(pybind11::module_& parent) {
    for (const auto& [name, bind] : Binders()) {
      pybind11::module_ submodule = parent.def_submodule(name.c_str());
      bind(submodule);
    }
  }

 private:
  static std::map<std::string, Binder>& Binders() {
    static std::map<std::string, Binder> binders;
    return binders;
  }
};

}  // namespace shardlens::python

#endif  // SHARDLENS_PYTHON_NATIVE_SUBMODULES_H_
