#!/usr/bin/env bash
# Builds and installs the wheel in an environment of its own, then lints,
# type-checks and tests. The tools come from micromamba if it is there, and from
# pip otherwise. The C++ dependencies are the system's.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/build-python
bin=$work/env/bin
tools=(mypy numpy pybind11 pytest ruff scikit-build-core)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

install_tools() {
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$work/env" -c conda-forge python=3.11 pip "${tools[@]}"
    return
  fi
  if ((EUID == 0)) && command -v apt-get >/dev/null; then
    apt-get install -y -q python3-dev python3-venv
  fi
  python3 -m venv "$work/env"
  "$bin/pip" install -q "${tools[@]}"
}

[[ -x $bin/ruff ]] || install_tools

"$bin/ruff" check --no-cache .
"$bin/ruff" format --no-cache --check python
"$bin/mypy" --strict --cache-dir "$work/mypy" python/shardlens python/examples

rm -rf "$work/wheel"
"$bin/pip" wheel -q --no-build-isolation --no-deps --no-index \
  --config-settings build-dir="$work/cmake" \
  --config-settings cmake.define.SHARDLENS_WERROR=ON --wheel-dir "$work/wheel" .
"$bin/pip" install -q --no-deps --no-index --force-reinstall \
  --root-user-action ignore "$work"/wheel/*.whl

"$bin/pytest" -q -rs -p no:cacheprovider "$@"
